import type { Command } from "commander";
import type { DescribeOptions } from "./run";

export function addDescribe(program: Command): void {
  program
    .command("describe")
    .summary("draw a cluster, and list what is billed")
    .description("Prints Markdown: a Mermaid diagram of an environment, and what is billable at its least and most.")
    .argument("<env>", "an environment's name, or the path of its variables file")
    .option("--envs <dir>", "the folder of variables files (default: ENVS_DIR, or envs)")
    .action((env: string, options: DescribeOptions) =>
      // eslint-disable-next-line @typescript-eslint/no-require-imports -- import() cannot load TypeScript under tsx/cjs
      (require("./run") as typeof import("./run")).runDescribe(env, options),
    );
}
