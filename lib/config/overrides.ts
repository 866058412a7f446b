import { readFileSync } from "node:fs";
import type { z } from "zod";
import { formatProblem, InputError } from "../core/problems";
import { PLATFORMS } from "./platforms";
import { parseVariables, readVariables, type RawVariables, type Reading } from "./read";

/** A `--var` or a `--var-file`, as typed. */
export type OverrideArgument = { readonly assignment: string } | { readonly file: string };

/** Variables that replace a file's own. */
export interface Override {
  /** Names it in messages. */
  readonly origin: string;
  readonly raw: RawVariables;
}

/** Some of the environments, and what to change in them. */
export interface Selection {
  /** Empty for all. */
  readonly names: readonly string[];
  /** A later one wins. */
  readonly overrides: readonly Override[];
}

/** `clusters synth` runs the project's own app, and names in this variable a JSON file with its `Selection`. */
export const SELECTION_VARIABLE = "CLUSTERS_SELECTION";

export function requestedSelection(): Selection {
  const file = process.env[SELECTION_VARIABLE];
  return file ? (JSON.parse(readFileSync(file, "utf8")) as Selection) : { names: [], overrides: [] };
}

function isCollection({ def }: z.ZodType): boolean {
  const { innerType, out } = def as { innerType?: z.ZodType; out?: z.ZodType };
  const inner = innerType ?? out;
  return inner ? isCollection(inner) : ["array", "record", "object"].includes(def.type);
}

/** As in Terraform, the value of a list or a map is HCL, and any other is taken as it stands. */
async function readAssignment(assignment: string): Promise<Reading> {
  const [, name, value = ""] = /^\s*([A-Za-z][\w-]*)\s*=([^]*)$/.exec(assignment) ?? [];
  if (!name)
    return { problems: [{ path: [], message: "write NAME=VALUE with a whole variable, as in worker_count=2" }] };
  const schemas = Object.values(PLATFORMS).flatMap(({ variables }) =>
    Object.entries<z.ZodType>(variables).flatMap(([known, schema]) => (known === name ? [schema] : [])),
  );
  if (!schemas.some(isCollection)) return parseVariables(JSON.stringify({ [name]: value }), "json");
  const { raw, problems } = await parseVariables(`${name} = ${value}`, "hcl");
  if (raw && problems.length === 0) return { raw, problems };
  const message = `write it as in a .tfvars file, in quotes for the shell, as in '${name}=["a"]' or '${name}={a="b"}'`;
  return { problems: [...problems, { path: [name], message }] };
}

function originOf(argument: OverrideArgument): string {
  if (!("file" in argument)) return "--var";
  // These are variables, given in the place of a file's path.
  return /[=\n{]/.test(argument.file) ? "--var-file" : argument.file;
}

/** Throws an `InputError` for all that cannot be read. The values are checked later, with those of the file. */
export async function readOverrides(args: readonly OverrideArgument[]): Promise<Override[]> {
  const overrides: Override[] = [];
  const errors: string[] = [];
  for (const argument of args) {
    const origin = originOf(argument);
    const { raw = {}, problems } = await ("file" in argument
      ? readVariables(argument.file)
      : readAssignment(argument.assignment));
    errors.push(...problems.map((found) => `${origin}: ${formatProblem(found, raw)}`));
    overrides.push({ origin, raw });
  }
  if (errors.length > 0) throw new InputError(errors);
  return overrides;
}

/** As in Terraform, an override replaces a variable whole: maps are not merged. */
export function applyOverrides(reading: Reading, overrides: readonly Override[]): Reading {
  if (!reading.raw) return reading;
  return {
    ...reading,
    raw: Object.assign({}, reading.raw, ...overrides.map(({ raw }) => raw)) as RawVariables,
    origins: Object.fromEntries(overrides.flatMap(({ origin, raw }) => Object.keys(raw).map((name) => [name, origin]))),
  };
}
