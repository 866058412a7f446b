import type { Command } from "commander";
import { runInit, type InitOptions } from "./run";

export function addInit(program: Command): void {
  program
    .command("init")
    .summary("start a project")
    .description("Writes a project with one environment, a snapshot test and a workflow. It overwrites nothing.")
    .argument("<dir>", "the project's folder, which is made if need be")
    .option("--platform <name>", "the example to start from: a platform, or a variant such as hybrid", "aws")
    .option("--package <spec>", "where npm gets cdktf-clusters, such as a git URL (default: where this copy came from)")
    .option("--terrain", "use CDK Terrain in place of CDKTF; its cdktn command needs Node 22")
    .action((dir: string, options: InitOptions) => runInit(dir, options));
}
