import { App, Manifest } from "cdktf";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sortedUnique } from "../../core/collections";
import { isSystemError } from "../errors";
import { filesUnder, isFolder, notWritten, replaceFiles } from "../files";

/** The folders of a stack from which stale files are removed whenever a synth writes to that folder. */
const EMPTIED_FOLDERS = ["assets", "files"];

const synthInPlace = App.prototype.synth;

function setOutdir(app: App, outdir: string): void {
  for (const holder of [app, app.manifest]) Object.assign(holder, { outdir });
}

function synthInto(app: App, fresh: string): void {
  const { outdir } = app;
  mkdirSync(join(fresh, Manifest.stacksFolder));
  setOutdir(app, fresh);
  try {
    synthInPlace.call(app);
  } finally {
    setOutdir(app, outdir);
  }
}

function synthStaged(this: App): void {
  const out = this.outdir;
  const fresh = mkdtempSync(join(out, ".synth-"));
  try {
    synthInto(this, fresh);
    const earlier = Object.values(this.manifest.stacks)
      .flatMap(({ workingDirectory }) => EMPTIED_FOLDERS.map((name) => join(workingDirectory, name)))
      .filter((folder) => isFolder(join(fresh, folder)))
      .flatMap((folder) => filesUnder(out, folder));
    replaceFiles(fresh, out, sortedUnique([...filesUnder(fresh, ""), ...earlier]));
  } catch (error) {
    throw isSystemError(error) ? notWritten(out, error) : error;
  } finally {
    rmSync(fresh, { recursive: true, force: true });
  }
}

/**
 * Makes `app.synth()` write to a temporary folder first. CDKTF overwrites its output file by file, so a full disk or an
 * error in a later stack would leave it half written. The prototype is patched because users own their main.ts, which
 * creates a plain `App`.
 */
export function stageSynthesis(): void {
  App.prototype.synth = synthStaged;
}
