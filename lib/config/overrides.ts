import { readFileSync } from "node:fs";
import type { z } from "zod";
import { formatProblem, InputError } from "../core/problems";
import { readLayers } from "./extends";
import type { Layered } from "./layers";
import { parseVariables, type RawVariables, type Reading } from "./read";
import { baseType, COLLECTION_TYPES, type Shape } from "./types";

/** A `--var` or `--var-file` argument from the command line. */
export type OverrideArgument = { readonly assignment: string } | { readonly file: string };

/** A set of variables that replace those in a variables file. */
export interface Override extends Partial<Layered> {
  /** The name of the override in messages. */
  readonly origin: string;
  readonly raw: RawVariables;
}

/** The environments to synthesize, and the overrides to apply to them. */
export interface Selection {
  /** The names of the environments. An empty list selects all of them. */
  readonly names: readonly string[];
  /** The overrides in order. A later override wins over an earlier one. */
  readonly overrides: readonly Override[];
}

export function isSelected(name: string, { names }: Selection): boolean {
  return names.length === 0 || names.includes(name);
}

/** The environment variable in which `clusters synth` passes the project's app the path of a JSON `Selection`. */
export const SELECTION_VARIABLE = "CLUSTERS_SELECTION";

export function requestedSelection(): Selection {
  const file = process.env[SELECTION_VARIABLE];
  return file ? (JSON.parse(readFileSync(file, "utf8")) as Selection) : { names: [], overrides: [] };
}

/** Parses a `--var`. As in Terraform, a list or a map is written in HCL, and any other value is taken literally. */
async function readAssignment(assignment: string, shapes: readonly Shape[]): Promise<Reading> {
  const [, name, value = ""] = /^\s*([A-Za-z][\w-]*)\s*=([^]*)$/.exec(assignment) ?? [];
  if (!name)
    return { problems: [{ path: [], message: "write NAME=VALUE with a whole variable, as in worker_count=2" }] };
  if (name === "extends") {
    return { problems: [{ path: [name], message: "only a file can extend others; pass the file with --var-file" }] };
  }
  const isCollection = (shape: Shape): boolean =>
    Object.hasOwn(shape, name) && COLLECTION_TYPES.includes(baseType(shape[name] as z.ZodType));
  if (!shapes.some(isCollection)) return parseVariables(JSON.stringify({ [name]: value }), "json");
  const reading = await parseVariables(`${name} = ${value}`, "hcl");
  const { raw, problems } = reading;
  if (raw && problems.every(({ warning }) => warning)) return reading;
  const message = `write it as in a .tfvars file, in quotes for the shell, as in '${name}=["a"]' or '${name}={a="b"}'`;
  return { problems: [...problems, { path: [name], message }] };
}

function originOf(argument: OverrideArgument): string {
  if (!("file" in argument)) return "--var";
  // Variables that were passed in place of a path are not quoted in messages.
  return /[=\n{]/.test(argument.file) ? "--var-file" : argument.file;
}

/**
 * Reads overrides of variables that may be in any of `shapes`, and throws one `InputError` that lists every unreadable
 * override. The values are validated later, together with those of the variables file.
 */
export async function readOverrides(args: readonly OverrideArgument[], shapes: readonly Shape[]): Promise<Override[]> {
  const overrides: Override[] = [];
  const errors: string[] = [];
  for (const argument of args) {
    const origin = originOf(argument);
    const read: Layered = await ("file" in argument
      ? readLayers(argument.file)
      : readAssignment(argument.assignment, shapes));
    for (const layer of [...(read.shared ?? []), { ...read, origin }]) {
      const faults = layer.problems.filter(({ warning }) => !warning);
      errors.push(...faults.map((found) => `${layer.origin}: ${formatProblem(found, layer.raw)}`));
    }
    overrides.push({ ...read, origin, raw: read.raw ?? {} });
  }
  if (errors.length > 0) throw new InputError(errors);
  return overrides;
}

/** Lays overrides over a file, for `mergeLayers` to apply. */
export function applyOverrides(reading: Layered, overrides: readonly Override[]): Layered {
  return { ...reading, overrides: overrides.map((override) => ({ problems: [], ...override })) };
}
