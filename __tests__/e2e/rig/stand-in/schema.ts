/** Provider schemas in the form of `terraform providers schema -json`. */
import { readUpstream } from "../../../support/upstream";
import { mapValues, type Values } from "./values";

const NESTING = { single: 1, list: 2, set: 3, map: 4, group: 5 };
type Nesting = keyof typeof NESTING;

export interface Attribute {
  type?: unknown;
  nested_type?: Block & { nesting_mode: Nesting };
  required?: boolean;
  optional?: boolean;
  computed?: boolean;
  sensitive?: boolean;
}

export interface Block {
  attributes?: Record<string, Attribute>;
  block_types?: Record<string, { block: Block; nesting_mode: Nesting; min_items?: number; max_items?: number }>;
}

interface Schema {
  version: number;
  block: Block;
}

export interface ProviderSchema {
  provider: Schema;
  resource_schemas: Record<string, Schema>;
  data_source_schemas?: Record<string, Schema>;
}

export function readSchema(folder: string) {
  return Object.values(JSON.parse(readUpstream(`${folder}/schema.json`)).provider_schemas)[0] as ProviderSchema;
}

function blockMessage(block: Block): Values {
  return {
    attributes: Object.entries(block.attributes ?? {}).map(([name, { type, nested_type: nested, ...flags }]) => ({
      ...flags,
      name,
      type: type && Buffer.from(JSON.stringify(type)),
      nested: nested && { ...blockMessage(nested), nesting: NESTING[nested.nesting_mode] },
    })),
    blocks: Object.entries(block.block_types ?? {}).map(([name, nested]) => ({
      name,
      block: blockMessage(nested.block),
      nesting: NESTING[nested.nesting_mode],
      min: nested.min_items,
      max: nested.max_items,
    })),
  };
}

export function schemasMessage(schema: ProviderSchema) {
  const message = ({ version, block }: Schema) => ({ version, block: blockMessage(block) });
  return {
    provider: message(schema.provider),
    resources: mapValues(schema.resource_schemas, message),
    data: mapValues(schema.data_source_schemas, message),
  };
}

/** Gives `values` exactly the schema's attributes, as the wire format demands. What is missing becomes null. */
export function conform(block: Block, values: any): any {
  if (typeof values !== "object" || values === null) return values ?? null;
  const nested = (inner: Block, nesting: Nesting, value: any) => {
    if (Array.isArray(value)) return value.map((item) => conform(inner, item));
    if (nesting === "map" && value && typeof value === "object") return mapValues(value, (v) => conform(inner, v));
    return conform(inner, value);
  };
  return {
    ...mapValues(block.attributes, ({ nested_type: type }, name) =>
      type ? nested(type, type.nesting_mode, values[name]) : (values[name] ?? null),
    ),
    ...mapValues(block.block_types, ({ block: inner, nesting_mode: nesting }, name) =>
      nested(inner, nesting, values[name] ?? (nesting === "list" || nesting === "set" ? [] : null)),
    ),
  };
}
