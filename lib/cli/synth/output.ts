import { createTwoFilesPatch } from "diff";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sortedUnique } from "../../core/collections";
import { filesUnder, isFolder } from "../files";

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
