import type { Command } from "commander";
import { forEnvironment, type EnvironmentOptions } from "../arguments";
import { runCredentials } from "./run";

export function addCredentials(program: Command): void {
  forEnvironment(program.command("credentials"))
    .summary("save a cluster's kubeconfig and talosconfig")
    .description(
      "Writes an administrator's credentials to .clusters/, which git ignores, and prints the exports that select them.",
    )
    .action((env: string, options: EnvironmentOptions) => runCredentials(env, options));
}
