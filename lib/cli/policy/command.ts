import { Option, type Command } from "commander";
import { forEnvironment } from "../arguments";
import { runPolicy, type PolicyOptions } from "./run";

export function addPolicy(program: Command): void {
  const command = program
    .command("policy")
    .summary("print the IAM policy that deploys an environment")
    .description(
      "Prints the IAM policy that deploying and destroying an environment needs, as JSON. It does not connect to AWS.",
    );
  forEnvironment(command)
    .option("--out <dir>", "write it to ENV-1.json and so on, each small enough for a managed policy")
    .addOption(
      new Option("--key", "print instead the statements that the policy of kms_key_arn needs").conflicts("out"),
    )
    .action((env: string, options: PolicyOptions) => runPolicy(env, options));
}
