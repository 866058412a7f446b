import { DEFAULT_PLATFORM, type PlatformName } from "../../lib/platforms";
import { filterValues, fromKeys, mapValues } from "../../lib/core/collections";
import { BOOLEANS, NUMBER_AS_TEXT } from "../../lib/config/types";
import { EXTENDS, fieldsOf, PLATFORM_NAMES, type Field } from "./fields";

const AS_TERRAFORM_CONVERTS: Readonly<Record<string, object>> = {
  string: { type: ["string", "number", "boolean"] },
  number: { type: ["number", "string"], pattern: NUMBER_AS_TEXT.source },
  boolean: { type: ["boolean", "string"], pattern: `^(${[...BOOLEANS.keys()].join("|")})$` },
};

function orNull(field: Field): Field {
  if (field.anyOf) return { ...field, anyOf: [...field.anyOf, { type: "null" }] };
  if (!field.type) return field;
  return { ...field, type: [field.type, "null"].flat(), enum: field.enum && [...field.enum, null] };
}

/** Widens a field to all that a file may write for it, so that an editor marks nothing that synth accepts. */
function widen({ shorthand, ...field }: Field): Field {
  if (shorthand) {
    const { description, default: usual, ...longhand } = field;
    return { description, default: usual, anyOf: [widen(longhand), shorthand] };
  }
  const { properties, additionalProperties: entry } = field;
  return {
    ...field,
    ...(!field.enum && AS_TERRAFORM_CONVERTS[String(field.type)]),
    required: undefined,
    items: field.items && widen(field.items),
    properties:
      properties && Object.fromEntries(Object.entries(properties).map(([name, child]) => [name, orNull(widen(child))])),
    additionalProperties: entry && orNull(widen(entry)),
  };
}

/** Returns what must be set in a field, at any depth. It is kept apart, as a file may leave it to those it extends. */
function demands({ properties = {}, required = [], additionalProperties: entry, items }: Field): object | undefined {
  const settings = filterValues(
    mapValues(properties, (child, name) =>
      required.includes(name) ? { not: { type: "null" }, ...demands(child) } : demands(child),
    ),
    Boolean,
  );
  const parts = {
    required: required.length > 0 && required,
    properties: Object.keys(settings).length > 0 && settings,
    additionalProperties: entry && demands(entry),
    items: items && demands(items),
  };
  return Object.values(parts).some(Boolean) ? filterValues(parts, Boolean) : undefined;
}

/** The schema of a `.tfvars.json` file. It has names and types; synth also validates the values. */
export function jsonSchema(): object {
  const everywhere = {
    $schema: { type: "string" },
    "//": { description: "A comment." },
    platform: { description: "Where the cluster runs.", default: DEFAULT_PLATFORM, enum: [...PLATFORM_NAMES, null] },
    extends: orNull(EXTENDS),
  };
  const variablesOf = (platform: string): object => ({ $ref: `#/definitions/${platform}` });
  const names = (platform: string): object => ({
    properties: { platform: { const: platform } },
    required: ["platform"],
  });
  const namesNone = { properties: { platform: { type: "null" } } };
  const isPartial = { properties: { extends: { type: "array" } }, required: ["extends"] };
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "A cdktf-clusters variables file",
    type: "object",
    properties: everywhere,
    allOf: [
      ...PLATFORM_NAMES.map((platform) => ({
        if:
          platform === DEFAULT_PLATFORM
            ? { anyOf: [names(platform), { ...namesNone, not: isPartial }] }
            : names(platform),
        then: { allOf: [variablesOf(platform), { if: { not: isPartial }, then: demands(fieldsOf(platform)) }] },
      })),
      // The platform may come from a shared file, which an editor cannot see.
      { if: { allOf: [namesNone, isPartial] }, then: { anyOf: PLATFORM_NAMES.map(variablesOf) } },
    ],
    definitions: fromKeys(PLATFORM_NAMES, (platform) => ({
      properties: { ...everywhere, ...widen(fieldsOf(platform as PlatformName)).properties },
      additionalProperties: false,
    })),
  };
}
