import { filterValues, sortedUnique } from "../collections";
import { karpenterPoolProblems, type KarpenterPool } from "../karpenter";
import { poolSizeRule } from "../pools";
import { problem, under, wholeNumberRule, type Problem } from "../problems";
import { memoryBytes } from "./platform";
import { TYPE_PROPERTY, type NodeProviderSettings, type NodeType } from "./providers";

export const SELECTOR_OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"] as const;

/** A demand on a property of a node type. */
export interface TypeSelector {
  readonly property: string;
  /** @default In */
  readonly operator?: (typeof SELECTOR_OPERATORS)[number];
  /** None for `Exists` and `DoesNotExist`, and one whole number for `Gt` and `Lt`. */
  readonly values?: readonly string[];
}

/** A tenant's nodes from one provider. With a `quantity` it is static, and otherwise Karpenter sizes it. */
export interface TenantPool extends Pick<KarpenterPool, "labels" | "taints" | "consolidationPolicy"> {
  readonly provider: string;
  /** @default all of the provider's */
  readonly nodeTypes?: readonly string[];
  /** @default none */
  readonly selectors?: readonly TypeSelector[];
  /** @default the pool is dynamic */
  readonly quantity?: number;
  /** The most that a dynamic pool's nodes may have between them. It needs one of the three. */
  readonly limits?: { readonly cpu?: number; readonly memory?: string; readonly nodes?: number };
  /**
   * Of the dynamic pools that fit a pod, the heaviest is tried first. From 1 to 100.
   * @default none
   */
  readonly weight?: number;
  /**
   * How long after its pods last changed a dynamic node may go, or `Never`.
   * @default vCluster's, 30s
   */
  readonly consolidateAfter?: string;
  /**
   * The age at which a dynamic node is replaced, or `Never`.
   * @default vCluster's
   */
  readonly expireAfter?: string;
  /**
   * How long a drain may take, after which the pods that remain are deleted.
   * @default vCluster's, 30s
   */
  readonly terminationGracePeriod?: string;
}

/** The pool's demands on a node type, its list of types first. */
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

/** The platform gives each type these, with values that it alone knows for certain. */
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
    ...(pool.selectors ?? []).flatMap((selector, index) => problem(["selectors", index], selectorRule(selector))),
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

/** Karpenter runs in the tenant, so its rules hold. Types and the number of nodes are the platform's business. */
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
