import { z } from "zod";
import { PLATFORMS, type PlatformName } from "../../lib/platforms";

/** The part of JSON Schema that the variables use. */
export interface Field {
  readonly type?: string | string[];
  readonly description?: string;
  readonly default?: unknown;
  readonly enum?: unknown[];
  readonly items?: Field;
  readonly properties?: Record<string, Field>;
  readonly required?: string[];
  readonly additionalProperties?: Field | false;
  readonly anyOf?: Field[];
  /** A second way to write the value, which a schema states with `.meta({ shorthand })`. */
  readonly shorthand?: Field;
}

export const PLATFORM_NAMES = Object.keys(PLATFORMS) as PlatformName[];

/** `extends` is no variable of a platform, because it is gone once the files are merged. */
export const EXTENDS: Field = {
  type: "array",
  items: { type: "string" },
  description:
    "Files of shared settings, relative to this one. Later files win, and this one wins over all. A required variable may come from any of them.",
};

/** A platform's variables in their plain types, before any of Terraform's conversions. */
export function fieldsOf(platform: PlatformName): Field {
  return z.toJSONSchema(z.strictObject(PLATFORMS[platform].variables), {
    io: "input",
    target: "draft-7",
    override: ({ zodSchema, jsonSchema }) => {
      const { def } = zodSchema._zod;
      // zod leaves out the default of whatever converts its input.
      if (def.type === "default" || def.type === "prefault") jsonSchema.default = def.defaultValue;
      delete jsonSchema.propertyNames;
    },
  }) as Field;
}
