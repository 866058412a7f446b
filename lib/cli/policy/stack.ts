import { App } from "cdktf";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defaultEnvsDir, VARIABLES_FILE } from "../../config/files";
import { InputError } from "../../core/problems";
import { createStack, type Environment } from "../../platforms";
import { appFailure, runQuietly } from "../app";
import { withScratch } from "../files";
import type { StackJson } from "./scope";

/** Synthesizes an environment with the project's app, which may add resources to it. A file given by path is built alone. */
export function synthesized(env: string, environment: Environment, envsDir = defaultEnvsDir()): StackJson {
  return withScratch((scratch) => {
    const file = join(scratch, "out/stacks", environment.name, "cdk.tf.json");
    const run = VARIABLES_FILE.test(env) ? undefined : runQuietly(envsDir, [env], scratch);
    if (run && run.status !== 0) throw new InputError([appFailure(run, "its stacks")]);
    if (!existsSync(file)) {
      const alone = new App({ outdir: join(scratch, "out"), stackTraces: false });
      createStack(alone, environment);
      alone.synth();
    }
    return JSON.parse(readFileSync(file, "utf8")) as StackJson;
  });
}
