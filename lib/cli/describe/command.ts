import type { Command } from "commander";
import { runDescribe, type DescribeOptions } from ".";

export function addDescribe(program: Command): void {
  program
    .command("describe")
    .summary("draw a cluster, and list what is billed")
    .description("Prints Markdown: a Mermaid diagram of an environment, and what is billable at its least and most.")
    .argument("<env>", "an environment's name, or the path of its variables file")
    .option("--envs <dir>", "the folder of variables files (default: ENVS_DIR, or envs)")
    .action((env: string, options: DescribeOptions) => runDescribe(env, options));
}
