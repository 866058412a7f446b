import type { z } from "zod";
import { isMap } from "../core/collections";
import { under, valueAt, type Path, type Problem } from "../core/problems";
import type { RawVariables } from "./read";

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
  return issue.code === "invalid_value" ? `use ${wanted}` : `found ${kindOf(issue.input)}; write ${wanted}`;
};

/** Text that stands where a map or list belongs was meant to hold settings, and any of them may be a secret. */
function wantsCollection(issue: z.core.$ZodIssue): boolean {
  return issue.code === "invalid_type" && ["array", "object", "record"].includes(issue.expected);
}

function toProblems(issue: z.core.$ZodIssue): Problem[] {
  const path = issue.path as Path;
  if (issue.code !== "unrecognized_keys") return [{ path, message: issue.message, conceal: wantsCollection(issue) }];
  const messages = issue.message.split("\n");
  return issue.keys.map((key, index) => ({ path: [...path, key], message: messages[index] ?? "", conceal: true }));
}

/** Maps whose entries do not depend on each other, so that the sound ones can be checked without the rest. */
const INDEPENDENT_ENTRIES = ["worker_pools", "tags"];

/** What is left of a map once its faulty settings are taken out, so that one run reports what is wrong with that too. */
function soundPart(name: string, schema: z.ZodType, value: unknown): unknown {
  if (!isMap(value)) return undefined;
  const rest = structuredClone(value);
  for (;;) {
    const result = schema.safeParse(rest);
    if (result.success) return result.data;
    const faulty = result.error.issues.flatMap(toProblems).map(({ path }) => {
      const setting = path.slice(0, 2);
      return valueAt(rest, setting) === undefined ? setting.slice(0, 1) : setting;
    });
    if (faulty.some((path) => path.length < (INDEPENDENT_ENTRIES.includes(name) ? 1 : 2))) return undefined;
    for (const path of faulty)
      Reflect.deleteProperty((valueAt(rest, path.slice(0, -1)) ?? {}) as object, path.at(-1) ?? "");
  }
}

export interface Parsed {
  readonly values: Record<string, unknown>;
  /** The variables that have no usable value. */
  readonly broken: Set<string>;
  readonly problems: Problem[];
}

/** Parses each variable on its own, so that one bad value hides no other. */
export function parseEach(shape: Readonly<Record<string, z.ZodType>>, raw: RawVariables): Parsed {
  const parsed: Parsed = { values: {}, broken: new Set(), problems: [] };
  for (const [name, schema] of Object.entries(shape)) {
    const result = schema.safeParse(raw[name] ?? undefined, { error: explain });
    parsed.values[name] = result.success ? result.data : soundPart(name, schema, raw[name]);
    if (result.success) continue;
    parsed.problems.push(...under([name], result.error.issues.flatMap(toProblems)));
    if (parsed.values[name] === undefined) parsed.broken.add(name);
  }
  return parsed;
}

/** A check across variables. */
export type Check<Variables> = (variables: Variables) => Problem[];

class ReadsBrokenVariable extends Error {}

/** Runs every check that does not need a broken variable. That variable's own problem is already reported. */
export function runChecks<Variables>(checks: readonly Check<Variables>[], { values, broken }: Parsed): Problem[] {
  const guarded = new Proxy(values, {
    get: (target, name: string) => {
      if (broken.has(name)) throw new ReadsBrokenVariable();
      return target[name];
    },
  });
  return checks.flatMap((check) => {
    try {
      return check(guarded as Variables);
    } catch (error) {
      if (error instanceof ReadsBrokenVariable) return [];
      throw error;
    }
  });
}

const VARIABLE_NAMES: Readonly<Record<string, string>> = { amiId: "talos_ami", rootVolumeSizeGiB: "root_volume_size" };

/** Renames problems that were found in a construct's props after the variables that the props come from. */
export function asVariables(prefix: Path, problems: readonly Problem[], names = VARIABLE_NAMES): Problem[] {
  const rename = (prop: string): string =>
    names[prop] ?? prop.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return problems.map(({ path: [prop, ...rest], ...found }) => ({
    ...found,
    path: prop === undefined ? prefix : [...prefix, rename(String(prop)), ...rest],
  }));
}
