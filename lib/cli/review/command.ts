import type { Command } from "commander";
import { withPricesFile, type PricesFileOptions } from "../arguments";
import { runReview } from "./run";

export function addReview(program: Command): void {
  const command = program
    .command("review")
    .summary("say what a plan does to the cluster")
    .description(
      "Says in Markdown what a plan does to the cluster and, given a file of prices, to its cost. Exits 2 on a loss, a possible loss or an outage, and 1 on bad input.",
    )
    .argument("<plan>", "a file with the output of `terraform show -json PLANFILE`, or - for standard input");
  withPricesFile(command).action((file: string, options: PricesFileOptions) => runReview(file, options));
}
