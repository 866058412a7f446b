import { spawnSync, type SpawnSyncReturns, type StdioOptions } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SELECTION_VARIABLE, type Selection } from "../config/overrides";
import { LISTING_VARIABLE, type ListedEnvironment } from "../features/cluster/listing";
import { readSettings } from "./files";

/** The settings of cdktf.json that shape the output. */
export interface ProjectSettings {
  readonly app?: string;
  readonly output?: string;
  readonly context?: Record<string, unknown>;
}

export interface AppRun {
  readonly settings: ProjectSettings & { readonly app: string };
  readonly envsDir: string;
  readonly selection: Selection;
  /** An empty folder. The app synthesizes into its subfolder `out`. */
  readonly scratch: string;
  readonly stdio: StdioOptions;
}

/** Runs the project's own app, as the cdktf CLI does, and returns the environments that it built. */
export function runApp({
  settings: { app, context },
  envsDir,
  selection,
  scratch,
  stdio,
}: AppRun): SpawnSyncReturns<string> & { environments: ListedEnvironment[] } {
  const [selectionFile, listing] = [join(scratch, "selection.json"), join(scratch, "environments.jsonl")];
  writeFileSync(selectionFile, JSON.stringify(selection));
  // The `TF_VAR_` variables are withheld from the app, as the cdktf CLI withholds them.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("TF_VAR_"));
  const env = {
    ...Object.fromEntries(inherited),
    ...(context && { CDKTF_CONTEXT_JSON: JSON.stringify(context) }),
    CDKTF_OUTDIR: join(scratch, "out"),
    ENVS_DIR: envsDir,
    [SELECTION_VARIABLE]: selectionFile,
    [LISTING_VARIABLE]: listing,
  };
  const result = spawnSync(app, { shell: true, env, stdio, encoding: "utf8", maxBuffer: Infinity });
  const lines = existsSync(listing) ? readFileSync(listing, "utf8").trimEnd().split("\n") : [];
  return { ...result, environments: lines.map((line) => JSON.parse(line) as ListedEnvironment) };
}

/** Runs the app of cdktf.json for the named environments, or for all, and prints nothing. A project may have no app. */
export function runQuietly(envsDir: string, names: string[], scratch: string): ReturnType<typeof runApp> | undefined {
  const { app, context } = readSettings<ProjectSettings>("cdktf.json");
  if (!app) return undefined;
  const selection = { names, overrides: [] };
  return runApp({ settings: { app, context }, envsDir, selection, scratch, stdio: ["ignore", "ignore", "pipe"] });
}

/** Returns the message for a run that failed, with what the app printed. `what` is unknown because of it. */
export function appFailure({ stderr }: SpawnSyncReturns<string>, what: string): string {
  return `the app in cdktf.json failed, so ${what} are unknown:\n${stderr.trimEnd().replace(/^(?=.)/gm, "  ")}`;
}
