import type { Command } from "commander";
import { IMAGE_FACTORY_HOST } from "../../modules/talos/schematic";
import { restartingNodes } from "../arguments";
import { runUpgrade } from "./run";
import type { UpgradeOptions } from "./talos";

export function addUpgrade(program: Command): void {
  restartingNodes(program.command("upgrade"))
    .summary("bring a running Talos cluster to its file, one node at a time")
    .description(
      "Upgrades Talos and Kubernetes, reboots nodes into staged configs, and replaces outdated pool nodes. Run again, it goes on from what is live.",
    )
    .option("--dry-run", "only show the steps")
    .option("--factory <url>", "the Image Factory that is told of new extensions", `https://${IMAGE_FACTORY_HOST}`)
    .action((env: string, options: UpgradeOptions) => runUpgrade(env, options));
}
