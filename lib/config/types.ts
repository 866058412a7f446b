import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";
import { filterValues, isMap, mapValues, sortedUnique } from "../core/collections";
import type { Rule } from "../core/problems";

/** Terraform's types as schemas. They convert as Terraform does, and equal meanings come out as equal values. */

export type Schema<T> = z.ZodType<T>;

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

export const NUMBER_AS_TEXT = /^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$/;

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

/** A list whose order and repeats mean nothing. */
export function set<T extends string>(item: Schema<T>): Schema<T[]> {
  return z.array(item).overwrite(sortedUnique);
}

/** `null` means "not set". */
const withoutNulls = (value: unknown): unknown => (isMap(value) ? filterValues(value, (item) => item !== null) : value);

export function map<T>(item: Schema<T>): Schema<Record<string, T>> {
  return z.preprocess(withoutNulls, z.record(z.string(), item));
}

function sortedDeep(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sortedDeep);
  return isMap(value) ? mapValues(value, sortedDeep) : value;
}

/** A map that is passed on to another tool, `null` included. */
export function anyMap(): Schema<Record<string, unknown>> {
  return z.preprocess(sortedDeep, z.record(z.string(), z.unknown()));
}

export function unknownKeyMessage(key: string, known: readonly string[]): string {
  // Distance is quadratic, and no name of ours is this long.
  const typed = key.slice(0, 64).toLowerCase();
  const nearest = closest(typed, [...known]);
  return distance(typed, nearest) <= typed.length / 2 || known.length > 12
    ? `unknown name; did you mean ${nearest}?`
    : `unknown name; the nearest is ${nearest}, and the choices are ${known.join(", ")}`;
}

/** An unknown key is an error. The issue's message has one line for each such key. */
export function object<Shape extends z.ZodRawShape>(shape: Shape): Schema<z.output<z.ZodObject<Shape>>> {
  const strict = z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys.map((key) => unknownKeyMessage(key, Object.keys(shape))).join("\n")
        : undefined,
  });
  return z.preprocess(withoutNulls, strict);
}
