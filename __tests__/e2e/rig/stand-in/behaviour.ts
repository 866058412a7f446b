import { isDeepStrictEqual } from "node:util";
import type { Block, ProviderSchema } from "./schema";
import { UNKNOWN, type Values } from "./values";

type Later<T> = T | Promise<T>;

/** What a provider does for one resource type. A thrown error becomes Terraform's error message. */
export interface Resource {
  /** Optional attributes that the provider fills in, where the schema file does not mark them as computed. */
  computed?: string[];
  /** Values of attributes that the configuration leaves out. */
  defaults?: Values;
  /** Computed attributes that an update keeps. The others plan as unknown. */
  stable?: string[];
  validate?(config: Values): Later<void>;
  /** Gives the attributes to change in the plan. */
  plan?(change: { config: Values; prior: Values | null; planned: Values }): Later<Values>;
  /** Gives the attributes whose change replaces the resource. */
  replacedBy?(prior: Values, planned: Values): string[];
  /** Gives the values of the attributes planned as unknown. So does `update`. */
  create(planned: Values): Later<Values>;
  update?(planned: Values, prior: Values): Later<Values>;
  /** Gives the resource as it is now, or null if it is gone. */
  read?(state: Values): Later<Values | null>;
  delete?(prior: Values): Later<void>;
  import?(id: string): Later<Values>;
}

export interface DataSource {
  validate?(config: Values): Later<void>;
  /** Gives the computed attributes. */
  read(config: Values): Later<Values>;
}

/** All that is particular to one provider. */
export interface Behaviour {
  schema: ProviderSchema;
  /** Gets the provider block's settings. */
  configure?(settings: Values): void;
  resources: Record<string, Resource>;
  dataSources: Record<string, DataSource>;
}

/** Plans in the order of Terraform's plugin framework: defaults, unknowns if anything changed, the resource's own say. */
export async function plan(resource: Resource, block: Block, config: Values, prior: Values | null, proposed: Values) {
  const planned = { ...proposed };
  const defaults = resource.defaults ?? {};
  for (const [name, value] of Object.entries(defaults)) if (config[name] === null) planned[name] = value;
  if (!isDeepStrictEqual(planned, prior)) {
    for (const [name, { computed }] of Object.entries(block.attributes ?? {})) {
      if (!computed || config[name] !== null || name in defaults) continue;
      planned[name] = prior && resource.stable?.includes(name) ? prior[name] : UNKNOWN;
    }
  }
  return { ...planned, ...(await resource.plan?.({ config, prior, planned })) };
}
