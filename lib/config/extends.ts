import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { problem, type Problem } from "../core/problems";
import { VARIABLES_FILE } from "./files";
import type { Layer, Layered } from "./layers";
import { readVariables } from "./read";

/** A file on the way from an environment to a shared file. Its real path identifies it, however it was named. */
interface Step {
  readonly file: string;
  readonly realPath: string;
}

const stepTo = (file: string): Step => ({ file, realPath: existsSync(file) ? realpathSync(file) : file });

/** Returns the file that an entry of `extends` names, or an error message. */
function follow(entry: unknown, from: string, chain: readonly Step[]): Step | string {
  if (typeof entry !== "string" || !VARIABLES_FILE.test(entry)) return "name a .tfvars or .tfvars.json file";
  if (isAbsolute(entry)) return "would work on this machine only; write the path relative to the file that names it";
  const step = stepTo(join(dirname(from), entry));
  if (!existsSync(step.file))
    return `there is no such file in ${dirname(from)}; write the path relative to that folder`;
  const start = chain.findIndex(({ realPath }) => realPath === step.realPath);
  if (start < 0) return step;
  const cycle = [...chain.slice(start), step].map(({ file }) => file).join(" extends ");
  return `makes a cycle, as ${cycle}; remove one of these`;
}

/**
 * Reads a variables file and all that it extends. Each file comes once, after the files that it extends, so a base that
 * two files share does not undo the first one's changes.
 */
export async function readLayers(file: string): Promise<Layer & Layered> {
  const layers = new Map<string, Layer>();
  async function add(step: Step, before: readonly Step[]): Promise<void> {
    const reading = await readVariables(step.file);
    const { extends: named, ...raw } = reading.raw ?? {};
    const isList = Array.isArray(named ?? []);
    const faults: Problem[] = problem(["extends"], !isList && 'write a list, as in ["common/company.tfvars"]');
    const chain = [...before, step];
    for (const [index, entry] of (Array.isArray(named) ? named : []).entries()) {
      const next = follow(entry, step.file, chain);
      if (typeof next === "string") faults.push({ path: ["extends", index], message: next });
      else if (!layers.has(next.realPath)) await add(next, chain);
    }
    const problems = [...reading.problems, ...faults];
    // After a fault, `extends` stays, so that the message can show the entry and the file counts as incomplete.
    const kept = faults.length > 0 || !reading.raw ? reading.raw : raw;
    layers.set(step.realPath, { ...reading, origin: step.file, raw: kept, problems });
  }
  await add(stepTo(file), []);
  const shared = [...layers.values()];
  return { ...(shared.pop() as Layer), shared };
}
