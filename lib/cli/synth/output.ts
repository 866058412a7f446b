import { createTwoFilesPatch } from "diff";
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { sortedUnique } from "../../core/collections";
import { InputError } from "../../core/problems";

/** The folders of a stack that are synth's alone. Beside them are Terraform's files and the user's, which stay. */
const GENERATED_FOLDERS = ["assets", "charts", "files"];

export interface Manifest {
  readonly stacks: Record<string, unknown>;
}

export function readManifest(out: string): Manifest {
  try {
    return { stacks: {}, ...(JSON.parse(readFileSync(join(out, "manifest.json"), "utf8")) as object) };
  } catch {
    return { stacks: {} };
  }
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

function filesUnder(root: string, folder: string): string[] {
  if (!isFolder(join(root, folder))) return [];
  return readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
    .map((file) => join(folder, file))
    .filter((file) => statSync(join(root, file)).isFile());
}

/** Git may check a file out with either line end. */
function textOf(file: string, encoding: BufferEncoding): string | undefined {
  return existsSync(file) ? readFileSync(file, encoding).replaceAll("\r\n", "\n") : undefined;
}

/** The files of a stack that differ between two output folders, by their path in both. */
export function staleFiles(fresh: string, out: string, stack: string): string[] {
  const folder = join("stacks", stack);
  const earlier = GENERATED_FOLDERS.flatMap((name) => filesUnder(out, join(folder, name)));
  return sortedUnique([...filesUnder(fresh, folder), ...earlier]).filter(
    (file) => textOf(join(fresh, file), "latin1") !== textOf(join(out, file), "latin1"),
  );
}

export function stacksIn(out: string): string[] {
  const folder = join(out, "stacks");
  return isFolder(folder) ? readdirSync(folder).filter((name) => existsSync(join(folder, name, "cdk.tf.json"))) : [];
}

export function diffOf(fresh: string, out: string, file: string): string {
  const [before, after] = [out, fresh].map((root) => textOf(join(root, file), "utf8"));
  const label = (text: string | undefined): string => (text === undefined ? "/dev/null" : join(out, file));
  return createTwoFilesPatch(label(before), label(after), before ?? "", after ?? "");
}

/** Makes `files` in `out` what they are in `fresh`. All are copied before any is replaced, so a failure changes none. */
export function replaceFiles(fresh: string, out: string, files: readonly string[]): void {
  const written = files.filter((file) => existsSync(join(fresh, file)));
  const staged = (file: string): string => join(out, `${file}.${process.pid}.tmp`);
  try {
    for (const file of written) cpSync(join(fresh, file), staged(file));
  } catch (error) {
    for (const file of written) if (existsSync(staged(file))) rmSync(staged(file));
    throw new InputError([`${out}: cannot be written (${(error as Error).message}); nothing was changed`]);
  }
  for (const file of files) {
    if (written.includes(file)) renameSync(staged(file), join(out, file));
    else rmSync(join(out, file));
  }
}
