import { sum } from "../../core/collections";
import { architectureOf } from "../../modules/aws/rules/instance-types";
import type { PoolLimits } from "../../modules/aws/rules/karpenter";
import type { Requirement } from "../../modules/addons/karpenter/requirements";
import { centsFor, costOf, HOURS_A_MONTH, instanceIn, type Cents } from "./cost";
import type { InstancePrices, RegionPrices } from "./list";

/** What decides a pool's cost. A group has `instanceTypes`, and a Karpenter pool has `requirements`. */
export interface PoolUse {
  readonly min: number;
  readonly max?: number;
  readonly limits?: PoolLimits;
  readonly instanceTypes?: readonly string[];
  readonly spot?: boolean;
  readonly requirements?: readonly Requirement[];
  readonly volumeGiB?: number;
  readonly publicAddresses?: boolean;
}

/** A pool that is filled with one instance type. */
export interface Filled {
  readonly type?: string;
  readonly count: number;
  readonly nodes: Cents;
  readonly disks: Cents;
  readonly addresses: Cents;
}

export const totalOf = ({ nodes, disks, addresses }: Filled): Cents => sum([nodes, disks, addresses]);

const valuesFor = ({ requirements }: PoolUse, key: string): readonly string[] | undefined =>
  requirements?.find((each) => each.key.endsWith(key) && each.operator === "In")?.values;

/** A label that is not known here excludes no type, which errs towards the higher cost. */
function meets(requirements: readonly Requirement[], type: string, { vcpus }: InstancePrices): boolean {
  const [family, size] = type.split(".");
  const [, category, generation] = /^([a-z]+)(?:-\d+tb)?(\d+)/.exec(type) ?? [];
  const labels = new Map(
    Object.entries({ family, size, category, generation, cpu: String(vcpus), arch: architectureOf(type) }),
  );
  return requirements.every(({ key, operator, values }) => {
    const label = labels.get(key.split(/[/-]/).at(-1) ?? "");
    if (label === undefined) return true;
    return operator === "Gt" ? Number(label) > Number(values[0]) : values.includes(label) === (operator === "In");
  });
}

/** Returns the types that the pool may launch, and which price they have. */
function choices(
  prices: RegionPrices | undefined,
  pool: PoolUse,
): { types: readonly string[]; market: "spot" | "onDemand" } {
  const { requirements, instanceTypes = [], spot } = pool;
  // An on-demand group launches its first type while there is any.
  if (!requirements)
    return spot ? { types: instanceTypes, market: "spot" } : { types: instanceTypes.slice(0, 1), market: "onDemand" };
  const market = valuesFor(pool, "capacity-type")?.every((each) => each === "spot") ? "spot" : "onDemand";
  const sold = Object.entries(prices?.instances ?? {}).filter(
    ([type, facts]) => facts[market] && facts.vcpus && meets(requirements, type, facts),
  );
  return { types: valuesFor(pool, "instance-type") ?? sold.map(([type]) => type), market };
}

function gibibytes(quantity: string): number {
  const [, amount, unit = "", binary] = /^([\d.]+)([kKMGTP]?)(i?)$/.exec(quantity) ?? [];
  return (Number(amount) * (binary ? 1024 : 1000) ** " KMGTP".indexOf(unit.toUpperCase() || " ")) / 1024 ** 3;
}

function mostNodes({ max = Infinity, limits: { cpu, memory, gpu } = {} }: PoolUse, facts: InstancePrices = {}): number {
  const within = (limit: number | undefined, each = NaN): number =>
    limit === undefined ? Infinity : Math.floor(limit / each);
  const ofMemory = within(memory === undefined ? undefined : gibibytes(memory), facts.memoryGiB);
  return Math.min(max, within(cpu, facts.vcpus), ofMemory, facts.gpus ? within(gpu, facts.gpus) : Infinity);
}

/** Returns the pool at its minimum and at its maximum, each filled with the type that costs most. */
export function fillPool(prices: RegionPrices | undefined, pool: PoolUse): readonly [least: Filled, most: Filled] {
  const { types, market } = choices(prices, pool);
  const fill = (count: number, type?: string): Filled => ({
    type,
    count,
    nodes: centsFor(count * HOURS_A_MONTH, instanceIn(prices, type ?? "")?.[market]),
    disks: costOf(prices, "gp3", count * (pool.volumeGiB ?? 0)),
    addresses: pool.publicAddresses ? costOf(prices, "publicIpv4", count) : 0,
  });
  const known = ({ nodes, disks, addresses }: Filled): Cents => sum([nodes, disks, addresses].filter(Number.isFinite));
  const dearest = (countOf: (type?: string) => number): Filled => {
    const all = types.map((type) => fill(countOf(type), type));
    return (
      all.find(({ nodes }) => !Number.isFinite(nodes)) ?? all.sort((a, b) => known(b) - known(a))[0] ?? fill(countOf())
    );
  };
  return [dearest(() => pool.min), dearest((type = "") => mostNodes(pool, instanceIn(prices, type)))];
}
