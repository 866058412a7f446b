import type { Command } from "commander";
import { withPricesFile } from "../arguments";
import { runPrices, type PricesOptions } from "./run";

export function addPrices(program: Command): void {
  const command = program
    .command("prices")
    .summary("fetch today's prices from AWS")
    .description(
      "Fetches the prices of the environments' regions into a file, which describe --prices and review then read offline.",
    )
    .argument("[env...]", "environments' names, or the paths of their variables files (default: all)")
    .option("--envs <dir>", "the folder of variables files (default: ENVS_DIR, or envs)");
  withPricesFile(command).action((envs: string[], options: PricesOptions) => runPrices(envs, options));
}
