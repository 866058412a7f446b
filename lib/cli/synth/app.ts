import { App } from "cdktf";
import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SELECTION_VARIABLE, type Selection } from "../../config/overrides";
import { InputError } from "../../core/problems";
import { loadEnvironments } from "../../environments/load";
import { createStack } from "../../platforms";
import { printWarnings } from "../report";

/** The settings of cdktf.json that shape the output. */
export interface ProjectSettings {
  readonly app?: string;
  readonly output?: string;
  readonly context?: Record<string, unknown>;
}

/**
 * Synthesizes into `scratch`/out and returns that path. The project's own app is run, so that the output includes
 * whatever main.ts adds. Without an app in cdktf.json, one plain stack is synthesized for each environment.
 */
export async function synthesize(
  { app: command, context }: ProjectSettings,
  envsDir: string,
  selection: Selection,
  scratch: string,
): Promise<string> {
  const outdir = join(scratch, "out");
  if (!command) {
    const environments = await loadEnvironments(envsDir, selection);
    printWarnings(environments);
    const app = new App({ outdir, context, stackTraces: false });
    for (const environment of environments) createStack(app, environment);
    app.synth();
    return outdir;
  }
  const selectionFile = join(scratch, "selection.json");
  writeFileSync(selectionFile, JSON.stringify(selection));
  // The `TF_VAR_` variables are withheld from the app, as the cdktf CLI withholds them.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("TF_VAR_"));
  const env = {
    ...Object.fromEntries(inherited),
    ...(context && { CDKTF_CONTEXT_JSON: JSON.stringify(context) }),
    CDKTF_OUTDIR: outdir,
    ENVS_DIR: envsDir,
    [SELECTION_VARIABLE]: selectionFile,
  };
  const { status } = spawnSync(command, { shell: true, env, stdio: ["ignore", process.stderr.fd, "inherit"] });
  if (status !== 0) throw new InputError(["the app in cdktf.json failed, so nothing was written"]);
  if (!existsSync(join(outdir, "manifest.json"))) {
    throw new InputError([
      "the app in cdktf.json wrote nothing to CDKTF_OUTDIR; call app.synth(), and give App no outdir",
    ]);
  }
  return outdir;
}
