import type { z } from "zod";
import type { Path } from "../core/problems";
import { VALUES_MAP, type Shape } from "./types";

/** The schemas that may apply to a value. There are several, because a shared file may serve any platform. */
export type Place = readonly z.ZodType[];

interface Parts {
  readonly innerType?: z.ZodType;
  readonly out?: z.ZodType;
  readonly options?: readonly z.ZodType[];
  readonly shape?: Shape;
  readonly valueType?: z.ZodType;
  readonly element?: z.ZodType;
}

function unwrap(schema: z.ZodType): Place {
  const { innerType, out, options } = schema.def as Parts;
  const inner = innerType ?? out;
  return (inner ? [inner] : options)?.flatMap(unwrap) ?? [schema];
}

const named = (shape: Shape, key: string | number): Place =>
  Object.hasOwn(shape, key) ? unwrap(shape[key] as z.ZodType) : [];

/** Returns the place of a key or index. Everything inside a free-form value is free-form too. */
export function below(place: Place, key: string | number): Place {
  return place.flatMap((schema) => {
    const { shape, valueType, element } = schema.def as Parts;
    const item = schema.def.type === "unknown" ? schema : (valueType ?? element);
    return item ? unwrap(item) : named(shape ?? {}, key);
  });
}

export function placeAt(shapes: readonly Shape[], [variable = "", ...keys]: Path): Place {
  return keys.reduce(
    below,
    shapes.flatMap((shape) => named(shape, variable)),
  );
}

/** Returns whether a value is passed on to another tool with the type that it was written in. */
export const isFreeForm = (place: Place): boolean => place.some(({ def }) => def.type === "unknown");

export const isHelmValues = (place: Place): boolean => place.includes(VALUES_MAP);
