import type { Command } from "commander";
import { runCheck, type CheckOptions } from "./run";

export function addCheck(program: Command): void {
  program
    .command("check")
    .summary("validate every Talos machine config with talosctl")
    .description(
      "Builds each node's and pool's config with talosctl and throwaway secrets, and validates it. It connects to nothing.",
    )
    .argument("[env...]", "environments' names, or the paths of their files (default: all)")
    .option("--envs <dir>", "the folder of variables files (default: ENVS_DIR, or envs)")
    .action((envs: string[], options: CheckOptions) => runCheck(envs, options));
}
