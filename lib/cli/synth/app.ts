import { App } from "cdktf";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Selection } from "../../config/overrides";
import { InputError } from "../../core/problems";
import { printWarnings } from "../../core/warnings";
import { loadEnvironments } from "../../environments/load";
import { createStack } from "../../platforms";
import { runApp, type ProjectSettings } from "../app";

/**
 * Synthesizes into `scratch`/out. The project's own app is run, so that the output includes whatever main.ts adds.
 * Without an app in cdktf.json, one plain stack is synthesized for each environment.
 */
export async function synthesize(
  { app: command, context }: ProjectSettings,
  envsDir: string,
  selection: Selection,
  scratch: string,
): Promise<{ outdir: string; environments: readonly { readonly name: string }[] }> {
  const outdir = join(scratch, "out");
  if (!command) {
    const environments = await loadEnvironments(envsDir, selection);
    printWarnings(environments);
    const app = new App({ outdir, context, stackTraces: false });
    for (const environment of environments) createStack(app, environment);
    app.synth();
    return { outdir, environments };
  }
  const settings = { app: command, context };
  const { status, environments } = runApp({
    settings,
    envsDir,
    selection,
    scratch,
    stdio: ["ignore", process.stderr.fd, "inherit"],
  });
  if (status !== 0) throw new InputError(["the app in cdktf.json failed, so nothing was written"]);
  if (!existsSync(join(outdir, "manifest.json"))) {
    throw new InputError([
      "the app in cdktf.json wrote nothing to CDKTF_OUTDIR; call app.synth(), and give App no outdir",
    ]);
  }
  return { outdir, environments };
}
