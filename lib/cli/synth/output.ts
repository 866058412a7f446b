import { createTwoFilesPatch } from "diff";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sortedUnique } from "../../core/collections";
import { filesUnder, isFolder } from "../files";

/** The folders of a stack that only synth writes to. Terraform's and the user's files beside them are kept. */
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

/** Reads a file with normalized line endings, because Git may check it out with either LF or CRLF. */
function textOf(file: string, encoding: BufferEncoding): string | undefined {
  return existsSync(file) ? readFileSync(file, encoding).replaceAll("\r\n", "\n") : undefined;
}

/** Returns the relative paths of a stack's files that differ between two output folders. */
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
