import { InvalidArgumentError, type Command } from "commander";
import { runSweep, type SweepOptions } from "./run";

function seconds(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Use a whole number of seconds.");
  return Number(text);
}

export function addSweep(program: Command): void {
  program
    .command("sweep")
    .summary("list or delete what Kubernetes left behind in AWS")
    .description("Lists what Kubernetes made in AWS for a cluster, which blocks deleting its VPC or costs money.")
    .argument("<env>", "an environment's name, or the path of its variables file")
    .option("--delete", "delete it all, except volumes and backups; refused while a cluster of that name exists")
    .option("--bucket <name...>", "with --delete, also delete these buckets of etcd's backups")
    .option("--envs <dir>", "the folder of variables files (default: ENVS_DIR, or envs)")
    .option("--timeout <seconds>", "how long to wait for each kind of resource to go", seconds, 900)
    .action((env: string, options: SweepOptions) => runSweep(env, options));
}
