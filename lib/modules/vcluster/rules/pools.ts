import { filterValues, sortedUnique } from "../../../core/collections";
import { eachItem, problem, under, wholeNumberRule, type Problem } from "../../../core/problems";
import { karpenterPoolProblems, type KarpenterPool } from "../../aws/rules/karpenter";
import { poolSizeRule } from "../../pools/pool";
import { memoryBytes } from "./platform";
import { TYPE_PROPERTY, type NodeProviderSettings, type NodeType } from "./providers";

export const SELECTOR_OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"] as const;

/** A requirement on a property of a node type. */
export interface TypeSelector {
  readonly property: string;
  /** @default In */
  readonly operator?: (typeof SELECTOR_OPERATORS)[number];
  /** The values to compare with: none for `Exists` and `DoesNotExist`, and one whole number for `Gt` and `Lt`. */
  readonly values?: readonly string[];
}

/** A tenant's nodes from one provider. With a `quantity` it is static, and otherwise Karpenter sizes it. */
export interface TenantPool extends Pick<KarpenterPool, "labels" | "taints" | "consolidationPolicy"> {
  readonly provider: string;
  /** @default all of the provider's node types */
  readonly nodeTypes?: readonly string[];
  /** @default none */
  readonly selectors?: readonly TypeSelector[];
  /** @default the pool is dynamic */
  readonly quantity?: number;
  /** The limits on a dynamic pool's nodes in total. A dynamic pool needs at least one of the three. */
  readonly limits?: { readonly cpu?: number; readonly memory?: string; readonly nodes?: number };
  /**
   * The pool's priority, from 1 to 100. Of the dynamic pools that fit a pod, the highest weight is tried first.
   * @default none
   */
  readonly weight?: number;
  /**
   * The time after its pods last changed at which a dynamic node may be removed, or `Never`.
   * @default vCluster's default, 30s
   */
  readonly consolidateAfter?: string;
  /**
   * The age at which a dynamic node is replaced, or `Never`.
   * @default vCluster's default
   */
  readonly expireAfter?: string;
  /**
   * The time that a drain may take, after which the remaining pods are deleted.
   * @default vCluster's default, 30s
   */
  readonly terminationGracePeriod?: string;
}

/** Returns the pool's requirements on a node type, beginning with its list of types. */
export function selectorsOf({ nodeTypes, selectors = [] }: TenantPool): Required<TypeSelector>[] {
  const listed: TypeSelector[] = nodeTypes ? [{ property: TYPE_PROPERTY, values: nodeTypes }] : [];
  return [...listed, ...selectors].map(({ property, operator = "In", values = [] }) => ({
    property,
    operator,
    values: sortedUnique(values),
  }));
}

function selectorRule({ operator = "In", values = [] }: TypeSelector): string | undefined {
  if (operator === "In" || operator === "NotIn") return values.length > 0 ? undefined : `${operator} needs a value`;
  if (operator === "Gt" || operator === "Lt") {
    return /^\d+$/.test(values.join()) ? undefined : `${operator} needs one whole number`;
  }
  return values.length > 0 ? `${operator} takes no values; remove them` : undefined;
}

/** Returns whether the platform sets this property on every type. Only the platform knows such a property's value. */
const isBuiltIn = (property: string): boolean => /(^|\.)(vcluster\.com|kubernetes\.io|karpenter\.sh)\//.test(property);

function satisfies(offered: string | undefined, { property, operator, values }: Required<TypeSelector>): boolean {
  if (offered === undefined) return isBuiltIn(property) || operator === "NotIn" || operator === "DoesNotExist";
  const tests: Record<typeof operator, (value: string) => boolean> = {
    In: (value) => values.includes(value),
    NotIn: (value) => !values.includes(value),
    Exists: () => true,
    DoesNotExist: () => false,
    Gt: (value) => Number(value) > Number(values[0]),
    Lt: (value) => Number(value) < Number(values[0]),
  };
  return offered === "*" ? operator !== "DoesNotExist" : offered.split(",").some(tests[operator]);
}

function eligibleTypes(pool: TenantPool, provider: NodeProviderSettings): NodeType[] {
  const fitting = filterValues(provider.nodeTypes, ({ properties }, type) => {
    const offered = new Map(Object.entries({ ...provider.properties, ...properties, [TYPE_PROPERTY]: type }));
    return selectorsOf(pool).every((selector) => satisfies(offered.get(selector.property), selector));
  });
  return Object.values(fitting);
}

function selectionProblems(pool: TenantPool, provider: NodeProviderSettings): Problem[] {
  const known = sortedUnique(Object.keys(provider.nodeTypes));
  const faults = [
    ...problem(["nodeTypes"], pool.nodeTypes?.length === 0 && "list a type, or leave this out to allow them all"),
    ...(pool.nodeTypes ?? []).flatMap((type) =>
      problem(
        ["nodeTypes"],
        !known.includes(type) && `${pool.provider} has no type ${type}; add it there, or use ${known.join(", ")}`,
      ),
    ),
    ...eachItem(["selectors"], pool.selectors, selectorRule),
  ];
  if (faults.length > 0 || known.length === 0) return faults;

  const types = eligibleTypes(pool, provider);
  if (types.length === 0) {
    return problem(["selectors"], "no node type of the pool meets them all; change them, or the types' properties");
  }
  // A limit of 0 is how a pool is stopped.
  const { cpu = Infinity, memory = "" } = pool.limits ?? {};
  const bytes = memoryBytes(memory);
  const tooLow = cpu > 0 && bytes !== 0 && types.every((type) => type.cpu > cpu || memoryBytes(type.memory) > bytes);
  return problem(["limits"], tooLow && "each of the pool's types is larger than this, so no node would come; raise it");
}

/** Validates a pool by Karpenter's rules, as it runs in the tenant. Types and node counts are left to the platform. */
function karpenterProblems(name: string, { limits, quantity, ...pool }: TenantPool): Problem[] {
  const counted = quantity !== undefined || limits?.nodes !== undefined;
  const asKarpenters = { ...pool, limits, instanceTypes: [TYPE_PROPERTY], maxSize: counted ? 1 : undefined };
  return karpenterPoolProblems(name, asKarpenters, () => undefined);
}

const DYNAMIC_ONLY = ["limits", "weight", "consolidationPolicy", "consolidateAfter", "expireAfter"] as const;

function sizeProblems(pool: TenantPool): Problem[] {
  const { quantity, limits: { nodes } = {}, weight } = pool;
  if (quantity === undefined) {
    return [
      ...under(["limits"], problem(["nodes"], nodes !== undefined && poolSizeRule(nodes))),
      ...problem(["weight"], weight !== undefined && wholeNumberRule(1, 100)(weight)),
    ];
  }
  return [
    ...problem(["quantity"], poolSizeRule(quantity)),
    ...DYNAMIC_ONLY.flatMap((setting) =>
      problem([setting], pool[setting] !== undefined && "a pool with a quantity is static; remove one of the two"),
    ),
  ];
}

export function unknownProviderRule(provider: string, known: readonly string[]): string | undefined {
  if (known.includes(provider)) return undefined;
  return `no such provider; declare it${known.length > 0 ? `, or use ${sortedUnique(known).join(", ")}` : ""}`;
}

export function tenantPoolProblems(
  name: string,
  pool: TenantPool,
  providers: Readonly<Record<string, NodeProviderSettings>>,
): Problem[] {
  const unknown = unknownProviderRule(pool.provider, Object.keys(providers));
  const provider = unknown ? undefined : providers[pool.provider];
  return [
    ...karpenterProblems(name, pool),
    ...sizeProblems(pool),
    ...(provider ? selectionProblems(pool, provider) : problem(["provider"], unknown)),
  ];
}
