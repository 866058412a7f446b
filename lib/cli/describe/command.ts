import type { Command } from "commander";
import { forEnvironment, withPricesFile } from "../arguments";
import { runDescribe, type DescribeOptions } from ".";

export function addDescribe(program: Command): void {
  const command = program
    .command("describe")
    .summary("draw a cluster, and list what is billed")
    .description("Prints Markdown: a Mermaid diagram of an environment, and what is billable at its least and most.");
  forEnvironment(command).option(
    "--prices",
    "add the monthly cost; prices that the file lacks for the region are fetched from AWS",
  );
  withPricesFile(command).action((env: string, options: DescribeOptions) => runDescribe(env, options));
}
