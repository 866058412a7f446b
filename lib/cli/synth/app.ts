import { App } from "cdktf";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { environmentFiles, loadEnvironmentFiles } from "../../config/load";
import { SELECTION_VARIABLE, type Selection } from "../../config/overrides";
import { InputError } from "../../core/problems";
import { createStack } from "../../stacks";
import { printWarnings } from "../report";

/** The settings of cdktf.json that shape the output. */
export interface ProjectSettings {
  readonly app?: string;
  readonly output?: string;
  readonly context?: Record<string, unknown>;
}

export function projectSettings(): ProjectSettings {
  if (!existsSync("cdktf.json")) return {};
  try {
    return { ...(JSON.parse(readFileSync("cdktf.json", "utf8").trimStart()) as ProjectSettings) };
  } catch (error) {
    throw new InputError([`cdktf.json: ${(error as Error).message}`]);
  }
}

/**
 * Synthesizes into `scratch`/out and gives that path. The project's own app runs, so that the output has whatever
 * main.ts adds. A folder with no app gets the plain stacks.
 */
export async function synthesize(
  { app: command, context }: ProjectSettings,
  envsDir: string,
  selection: Selection,
  scratch: string,
): Promise<string> {
  const outdir = join(scratch, "out");
  if (!command) {
    const environments = await loadEnvironmentFiles(environmentFiles(envsDir), selection);
    printWarnings(environments);
    const app = new App({ outdir, context, stackTraces: false });
    for (const environment of environments) createStack(app, environment);
    app.synth();
    return outdir;
  }
  const selectionFile = join(scratch, "selection.json");
  writeFileSync(selectionFile, JSON.stringify(selection));
  // cdktf keeps these from an app too.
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
