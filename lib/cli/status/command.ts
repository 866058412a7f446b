import type { Command } from "commander";
import { forEnvironment } from "../arguments";
import { runStatus, type StatusOptions } from "./run";

export function addStatus(program: Command): void {
  forEnvironment(program.command("status"))
    .summary("show a running cluster's health, and how it differs from its file")
    .description("Shows the nodes, pools, etcd, add-ons, credentials and backups. It exits 2 if something is wrong.")
    .option("--json", "print JSON")
    .action((env: string, options: StatusOptions) => runStatus(env, options));
}
