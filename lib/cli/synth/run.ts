import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { defaultEnvsDir, stackNameOf, VARIABLES_FILE } from "../../config/files";
import { readOverrides, type OverrideArgument } from "../../config/overrides";
import { filterValues, sortedUnique } from "../../core/collections";
import { InputError } from "../../core/problems";
import { VARIABLE_SHAPES } from "../../platforms";
import type { ProjectSettings } from "../app";
import { isFolder, readSettings, replaceFiles } from "../files";
import { synthesize } from "./app";
import { diffOf, readManifest, stacksIn, staleFiles } from "./output";

export interface SynthOptions {
  readonly envs?: string;
  readonly out?: string;
  readonly check?: boolean;
}

function nameOf(env: string, envsDir: string): string {
  if (!VARIABLES_FILE.test(env)) return env;
  if (resolve(dirname(env)) === resolve(envsDir)) return stackNameOf(env);
  throw new InputError([`${env}: is not in ${envsDir}; add --envs ${dirname(env)}`]);
}

function requireAmong(names: readonly string[], known: readonly string[], what: string): void {
  const unknown = names.filter((name) => !known.includes(name));
  if (unknown.length === 0) return;
  throw new InputError(unknown.map((name) => `there is no ${what} "${name}"; use one of ${known.join(", ")}`));
}

function check(fresh: string, out: string, stale: readonly string[], orphans: readonly string[]): void {
  for (const file of stale) process.stdout.write(diffOf(fresh, out, file));
  const errors = [...(stale.length > 0 ? [`${out} is stale; run this without --check, and commit`] : []), ...orphans];
  if (errors.length > 0) throw new InputError(errors);
  console.log(`${out} is up to date`);
}

/** Adds the existing stacks to the new manifest, because `cdktf deploy --skip-synth` looks stacks up there. */
function mergeManifests(fresh: string, out: string, stacks: readonly string[]): void {
  const manifest = readManifest(fresh);
  const present = [...stacksIn(out), ...stacks];
  const entries = filterValues({ ...readManifest(out).stacks, ...manifest.stacks }, (_, name) =>
    present.includes(name),
  );
  writeFileSync(join(fresh, "manifest.json"), JSON.stringify({ ...manifest, stacks: entries }, null, 2));
}

export async function runSynth(envs: string[], args: OverrideArgument[], options: SynthOptions): Promise<void> {
  const settings = readSettings<ProjectSettings>("cdktf.json");
  const envsDir = options.envs ?? defaultEnvsDir();
  const out = options.out ?? settings.output ?? "cdktf.out";
  if (existsSync(out) && !isFolder(out)) throw new InputError([`${out}: is a file; name a folder`]);
  const names = sortedUnique(envs.map((env) => nameOf(env, envsDir)));
  const overrides = await readOverrides(args, VARIABLE_SHAPES);

  const scratch = mkdtempSync(join(tmpdir(), "clusters-synth-"));
  try {
    const { outdir: fresh, environments } = await synthesize(settings, envsDir, { names, overrides }, scratch);
    // Overrides require the names of environments, because they would not affect any other stack of the app.
    if (overrides.length > 0)
      requireAmong(
        names,
        environments.map(({ name }) => name),
        "environment",
      );
    const made = Object.keys(readManifest(fresh).stacks);
    requireAmong(names, made, "stack");
    const stacks = names.length > 0 ? names : made;
    const stale = stacks.map((stack) => staleFiles(fresh, out, stack));
    const orphans = (names.length > 0 ? [] : stacksIn(out))
      .filter((stack) => !made.includes(stack))
      .map((stack) => `${join(out, "stacks", stack)}: has no environment; destroy the cluster, then delete the folder`);
    if (options.check) return check(fresh, out, stale.flat(), orphans);

    mergeManifests(fresh, out, stacks);
    replaceFiles(fresh, out, [...stale.flat(), "manifest.json"]);
    for (const line of orphans) console.error(`warning: ${line}`);
    stacks.forEach((stack, index) => {
      console.log(`${stale[index]?.length ? "Wrote" : "Unchanged"} ${join(out, "stacks", stack)}`);
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
