import { z } from "zod";
import { filterValues, isMap, mapValues, sortedUnique } from "../core/collections";
import type { Rule } from "../core/problems";
import { unknownKeyMessage } from "./hints";

export { unknownKeyMessage };

/** The schema of a Terraform type. It converts values as Terraform does, and parses equivalent inputs alike. */
export type Schema<T> = z.ZodType<T>;

/** The schemas of a set of variables, keyed by variable name. */
export type Shape = Readonly<Record<string, z.ZodType>>;

/** Returns the type that a schema parses to, such as `string` or `record`, ignoring defaults and conversions. */
export function baseType({ def }: z.ZodType): string {
  const { innerType, out } = def as { innerType?: z.ZodType; out?: z.ZodType };
  const inner = innerType ?? out;
  return inner ? baseType(inner) : def.type;
}

export const COLLECTION_TYPES = ["array", "object", "record"];

/** The variables that a shape of schemas parses to. */
export type VariablesOf<Shape extends z.ZodRawShape> = Readonly<z.output<z.ZodObject<Shape>>>;

export function ruled<T>(schema: Schema<T>, rule?: Rule<T>): Schema<T> {
  if (!rule) return schema;
  return schema.superRefine((value, context) => {
    const message = rule(value);
    if (message) context.addIssue({ code: "custom", message });
  });
}

const asText = (value: unknown): unknown => (["number", "boolean"].includes(typeof value) ? String(value) : value);

export function text(rule?: Rule<string>, normalise = (value: string): string => value): Schema<string> {
  return z.preprocess(asText, ruled(z.string(), rule).overwrite(normalise));
}

export function oneOf<const T extends string>(choices: readonly T[]): Schema<T> {
  return z.enum(choices);
}

export const NUMBER_AS_TEXT = /^[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?$/;

export function number(rule?: Rule<number>): Schema<number> {
  const convert = (value: unknown): unknown =>
    typeof value === "string" && NUMBER_AS_TEXT.test(value) ? Number(value) : value;
  return z.preprocess(convert, ruled(z.number(), rule));
}

export const BOOLEANS = new Map<unknown, boolean>([
  ["true", true],
  ["false", false],
  ["1", true],
  ["0", false],
]);

export function flag(): Schema<boolean> {
  return z.preprocess((value) => BOOLEANS.get(value) ?? value, z.boolean());
}

export function list<T>(item: Schema<T>): Schema<T[]> {
  return z.array(item);
}

/** Returns the schema of a set: a list that is sorted and has its duplicates removed. */
export function set<T extends string>(item: Schema<T>): Schema<T[]> {
  return z.array(item).overwrite(sortedUnique);
}

/** Removes the null entries of a map, because `null` means "not set". */
const withoutNulls = (value: unknown): unknown => (isMap(value) ? filterValues(value, (item) => item !== null) : value);

export function map<T>(item: Schema<T>): Schema<Record<string, T>> {
  return z.preprocess(withoutNulls, z.record(z.string(), item));
}

function sortedDeep(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sortedDeep);
  return isMap(value) ? mapValues(value, sortedDeep) : value;
}

/** Returns the schema of a free-form map that is passed on to another tool. Its null values are kept. */
export function anyMap(): Schema<Record<string, unknown>> {
  return z.preprocess(sortedDeep, z.record(z.string(), z.unknown()));
}

/** The schema by which `mergeLayers` recognizes Helm values. */
export const VALUES_MAP = z.record(z.string(), z.unknown());

/** Returns the schema of Helm values. A file may give them as YAML text, which `mergeLayers` turns into the map. */
export function helmValues(): Schema<Record<string, unknown>> {
  return z.preprocess(sortedDeep, VALUES_MAP).meta({ shorthand: { type: "string" } });
}

/** Returns the schema of an object that rejects unknown keys. The error message has one line for each such key. */
export function object<Shape extends z.ZodRawShape>(shape: Shape): Schema<z.output<z.ZodObject<Shape>>> {
  const strict = z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys.map((key) => unknownKeyMessage(key, Object.keys(shape))).join("\n")
        : undefined,
  });
  return z.preprocess(withoutNulls, strict);
}
