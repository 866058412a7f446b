import type { z } from "zod";
import { isMap } from "../core/collections";
import { under, valueAt, type Path, type Problem } from "../core/problems";
import { likelyChoice } from "./hints";
import type { RawVariables } from "./read";
import { baseType, COLLECTION_TYPES, type Shape } from "./types";

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: "text in quotes",
  number: "a number",
  boolean: "true or false",
  array: "a list, as in [ ... ]",
  object: "a map, as in = { ... }",
  record: "a map, as in = { ... }",
};

function kindOf(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "a list or block";
  return isMap(value) ? "a map" : `a ${typeof value}`;
}

const explain: z.core.$ZodErrorMap = (issue) => {
  const wanted =
    issue.code === "invalid_value"
      ? `one of ${issue.values.map((value) => JSON.stringify(value)).join(", ")}`
      : TYPE_NAMES[String(issue.expected)];
  if (!wanted) return undefined;
  if (issue.input === undefined) return `missing; set it to ${wanted}`;
  if (issue.code !== "invalid_value") return `found ${kindOf(issue.input)}; write ${wanted}`;
  const likely = likelyChoice(issue.input, issue.values.map(String));
  return likely ? `use ${wanted}; did you mean "${likely}"?` : `use ${wanted}`;
};

/** Returns whether a map or list was expected. The value found instead is concealed, as it may contain secrets. */
function wantsCollection(issue: z.core.$ZodIssue): boolean {
  return issue.code === "invalid_type" && COLLECTION_TYPES.includes(issue.expected);
}

function toProblems(issue: z.core.$ZodIssue): Problem[] {
  const path = issue.path as Path;
  if (issue.code !== "unrecognized_keys") return [{ path, message: issue.message, conceal: wantsCollection(issue) }];
  const messages = issue.message.split("\n");
  return issue.keys.map((key, index) => ({ path: [...path, key], message: messages[index] ?? "", conceal: true }));
}

export interface Parsed {
  /** A value for every variable. The parts that `dropped` lists have their defaults, or else are empty. */
  readonly values: Record<string, unknown>;
  /** The paths of the variables, entries and settings that could not be parsed. */
  readonly dropped: Path[];
  readonly problems: Problem[];
}

const EMPTY_VALUES: Readonly<Record<string, unknown>> = { string: "", array: [], record: {} };

/** Drops the invalid entries and settings of a variable, so that the same run can validate the rest of it. */
function validPart(schema: z.ZodType, value: unknown): { data: unknown; dropped: Path[] } {
  const rest: unknown = isMap(value) ? structuredClone(value) : undefined;
  // A map's entries are independent, so one can be dropped alone. An object's attributes depend on each other.
  const shortestPath = baseType(schema) === "record" ? 1 : 2;
  const dropped: Path[] = [];
  while (rest) {
    const result = schema.safeParse(rest);
    if (result.success) return { data: result.data, dropped };
    const invalid = result.error.issues
      .flatMap(toProblems)
      .map(({ path }) => path.slice(0, valueAt(rest, path.slice(0, 2)) === undefined ? 1 : 2));
    if (invalid.some((path) => path.length < shortestPath)) break;
    for (const path of invalid) Reflect.deleteProperty(valueAt(rest, path.slice(0, -1)) ?? {}, path.at(-1) ?? "");
    dropped.push(...invalid);
  }
  return { data: schema.safeParse(undefined).data ?? EMPTY_VALUES[baseType(schema)], dropped: [[]] };
}

/** Parses each variable separately, so that one invalid value does not hide the errors in the others. */
export function parseEach(shape: Shape, raw: RawVariables): Parsed {
  const parsed: Parsed = { values: {}, dropped: [], problems: [] };
  for (const [name, schema] of Object.entries(shape)) {
    const result = schema.safeParse(raw[name] ?? undefined, { error: explain });
    const { data, dropped } = result.success ? { data: result.data, dropped: [] } : validPart(schema, raw[name]);
    parsed.values[name] = data;
    parsed.dropped.push(...dropped.map((path) => [name, ...path]));
    parsed.problems.push(...under([name], result.error?.issues.flatMap(toProblems) ?? []));
  }
  return parsed;
}
