import type { Command } from "commander";
import type { OverrideArgument } from "../../config/overrides";
import { runSynth, type SynthOptions } from "./run";

export function addSynth(program: Command): void {
  // `--var` and `--var-file` share one list, because their order on the command line decides which one wins.
  const overrides: OverrideArgument[] = [];
  const command = program
    .command("synth")
    .summary("synthesize some stacks, with overrides, or check committed output")
    .description("Runs the project's app and writes only the named stacks. A failure writes nothing.")
    .argument("[env...]", "environments' names, or the paths of their files (default: all)")
    .option("--var <name=value>", "replace a variable; the last --var or --var-file that sets it wins")
    .option("--var-file <file>", "replace the variables that a .tfvars or .tfvars.json file sets")
    .option("--envs <dir>", "the folder of variables files (default: ENVS_DIR, or envs)")
    .option("--out <dir>", "where to write (default: output in cdktf.json, or cdktf.out)")
    .option("--check", "write nothing; print a diff and exit 1 if the output is stale")
    .on("option:var", (assignment: string) => overrides.push({ assignment }))
    .on("option:var-file", (file: string) => overrides.push({ file }))
    .action((envs: string[], options: SynthOptions) => runSynth(envs, overrides, options));
  // Terraform spells these options `-var` and `-var-file`, which commander cannot declare, so a hyphen is added.
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (args) => parseOptions(args.map((arg) => (/^-var(-file)?(=|$)/.test(arg) ? `-${arg}` : arg)));
}
