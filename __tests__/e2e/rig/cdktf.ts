import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { must, run } from "./process";
import type { Project } from "./project";
import type { Engine } from "./terraform";
import { CHECKOUT } from "./tools";

/**
 * Runs the real cdktf CLI, and throws its output if it fails. On a busy machine the CLI loses the end of Terraform's
 * output, where the errors are. They go to a file instead, and follow the CLI's output, indented as it would have them.
 * `name` may be several stacks, with spaces between them.
 */
export function runCdktf(
  { dir, name }: Pick<Project, "dir" | "name">,
  engine: Engine,
  command: string,
  env: NodeJS.ProcessEnv,
  cli = join(CHECKOUT, "node_modules/.bin/cdktf"),
) {
  const [wrapper, errors] = [join(dir, `${engine}.sh`), join(dir, "errors.log")];
  writeFileSync(wrapper, `#!/bin/sh\nexec ${engine} "$@" 2>>"${errors}"\n`, { mode: 0o755 });
  writeFileSync(errors, "");
  const args = [command, ...name.split(" "), "--auto-approve", "--skip-provider-lock"];
  const options = { cwd: dir, env: { ...env, TERRAFORM_BINARY_NAME: wrapper } };
  return must(
    run(cli, args, options).then((result) => ({
      ...result,
      output: result.output + readFileSync(errors, "utf8").replace(/^(?=.)/gm, " ".repeat(name.length + 2)),
    })),
  );
}
