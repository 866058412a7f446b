import { InvalidArgumentError, type Command } from "commander";
import { forEnvironment } from "../arguments";
import { runSweep, type SweepOptions } from "./run";

function seconds(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Use a whole number of seconds.");
  return Number(text);
}

export function addSweep(program: Command): void {
  const command = program
    .command("sweep")
    .summary("list or delete what Kubernetes left behind in AWS")
    .description("Lists what Kubernetes made in AWS for a cluster, which blocks deleting its VPC or costs money.");
  forEnvironment(command)
    .option("--delete", "delete it all, except volumes and backups; refused while a cluster of that name exists")
    .option("--bucket <name...>", "with --delete, also delete these buckets of etcd's backups")
    .option("--vpc <id>", "the cluster's VPC, where existing_vpc.vpc_id is a token")
    .option("--timeout <seconds>", "how long to wait for each kind of resource to go", seconds, 900)
    .action((env: string, options: SweepOptions) => runSweep(env, options));
}
