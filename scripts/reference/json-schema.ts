import { DEFAULT_PLATFORM } from "../../lib/platforms";
import { BOOLEANS, NUMBER_AS_TEXT } from "../../lib/config/types";
import { fieldsOf, PLATFORM_NAMES, type Field } from "./fields";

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
  const { properties, required = [], additionalProperties: entry } = field;
  const setting = ([name, child]: [string, Field]): [string, Field] => [
    name,
    required.includes(name) ? widen(child) : orNull(widen(child)),
  ];
  return {
    ...field,
    ...(!field.enum && AS_TERRAFORM_CONVERTS[String(field.type)]),
    items: field.items && widen(field.items),
    properties: properties && Object.fromEntries(Object.entries(properties).map(setting)),
    additionalProperties: entry && orNull(widen(entry)),
  };
}

/** The schema of a `.tfvars.json` file. It has names and types; synth also validates the values. */
export function jsonSchema(): object {
  const everywhere = {
    $schema: { type: "string" },
    "//": { description: "A comment." },
    platform: { description: "Where the cluster runs.", default: DEFAULT_PLATFORM, enum: [...PLATFORM_NAMES, null] },
  };
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "A cdktf-clusters variables file",
    type: "object",
    properties: everywhere,
    allOf: PLATFORM_NAMES.map((platform) => {
      const { properties, required } = widen(fieldsOf(platform));
      return {
        if:
          platform === DEFAULT_PLATFORM
            ? { properties: { platform: { enum: [platform, null] } } }
            : { properties: { platform: { const: platform } }, required: ["platform"] },
        then: { properties: { ...everywhere, ...properties }, required, additionalProperties: false },
      };
    }),
  };
}
