import { sortedUnique } from "../../../core/collections";
import {
  eachField,
  eachItem,
  ifSet,
  patternRule,
  problem,
  wholeNumberRule,
  type Problem,
  type Rule,
} from "../../../core/problems";
import { architectureOf, instanceTypeRule, type Architecture } from "./instance-types";

export const CAPACITY_TYPES = ["on-demand", "spot"] as const;
export type CapacityType = (typeof CAPACITY_TYPES)[number];

/** The instances that Karpenter may choose from for a pool. Set one of the types, the families and the categories. */
export interface InstanceChoice {
  /** The instance types, which must share one architecture unless `architectures` lists both. */
  readonly instanceTypes?: readonly string[];
  /** The instance families, such as `m7g`. */
  readonly instanceFamilies?: readonly string[];
  /** The instance categories, which are the letters before a type's generation: `m` covers m5, m7g and so on. */
  readonly instanceCategories?: readonly string[];
  /** The oldest instance generation that `instanceCategories` may launch. @default any */
  readonly minGeneration?: number;
  /** The vCPU counts that the families or categories may launch. @default any */
  readonly instanceCpus?: readonly number[];
  /** @default that of the types or families, or amd64 */
  readonly architecture?: Architecture;
  /** Several architectures, in place of `architecture`. Every image that runs on the pool must have all of them. */
  readonly architectures?: readonly Architecture[];
  /**
   * How the instances are bought. Given both, Karpenter launches spot instances while there are any.
   * @default as `spot` says
   */
  readonly capacityTypes?: readonly CapacityType[];
}

/** Returns the types, families or categories that a pool lists. */
export function poolKinds(pool: InstanceChoice): readonly string[] {
  return pool.instanceTypes ?? pool.instanceFamilies ?? pool.instanceCategories ?? [];
}

const typeOfFamily = (family: string): string => `${family}.large`;

export function poolArchitectures(pool: InstanceChoice): Architecture[] {
  const [type] = pool.instanceTypes ?? [];
  if (pool.architectures) return sortedUnique(pool.architectures);
  if (type) return [architectureOf(type)];
  const ofFamilies = sortedUnique((pool.instanceFamilies ?? []).map(typeOfFamily).map(architectureOf));
  return pool.architecture ? [pool.architecture] : ofFamilies.length > 0 ? ofFamilies : ["amd64"];
}

/** Validates that the listed types or families have each stated architecture. */
export function architectureProblems(pool: InstanceChoice): Problem[] {
  const [first] = poolKinds(pool);
  const listed = pool.instanceTypes ?? pool.instanceFamilies?.map(typeOfFamily) ?? [];
  const stated = pool.architectures ?? (pool.architecture ? [pool.architecture] : []);
  const actual = listed.map(architectureOf);
  const what = pool.instanceTypes ? "types" : "families";
  const other = pool.instanceFamilies?.find(
    (family) => !poolArchitectures(pool).includes(architectureOf(typeOfFamily(family))),
  );
  const isUnmatched = actual.length > 0 && stated.some((each) => !actual.includes(each));
  return [
    ...problem(
      [pool.architectures ? "architectures" : "architecture"],
      (isUnmatched && `${first} is ${actual[0]}; change the ${what}, or remove this`) ||
        (other && `${other} is not ${stated.join(" or ")}; list both architectures, or remove this`),
    ),
    ...problem(["architectures"], pool.architectures?.length === 0 && "list an architecture, or leave it out"),
  ];
}

const categoryRule = patternRule(
  /^[a-z]{1,4}$/,
  'not a category; write the letters before the generation, as "m" for m7g.large',
);

function listProblems(name: string, items: readonly string[] | undefined, rule: Rule<string>): Problem[] {
  return [
    ...problem([name], items?.length === 0 && "is empty; list one, or leave it out"),
    ...(items ?? []).flatMap((item) => problem([name], rule(item) && `"${item}" is ${rule(item)}`)),
  ];
}

function typeProblems(pool: InstanceChoice, types: readonly string[], typeRule: Rule<string>): Problem[] {
  const each = eachItem(["instanceTypes"], types, typeRule);
  const other = each.length === 0 && types.find((type) => !poolArchitectures(pool).includes(architectureOf(type)));
  const listsTypes = "the pool lists its types already; keep one of the two";
  return [
    ...each,
    ...problem(["instanceTypes"], types.length === 0 && "list a type"),
    ...eachField({
      instanceTypes:
        other &&
        `${types[0]} and ${other} differ in architecture; give each architecture its own pool, or list both in architecture`,
      instanceFamilies: pool.instanceFamilies && listsTypes,
      instanceCategories: pool.instanceCategories && listsTypes,
      instanceCpus: pool.instanceCpus && "applies to families and categories, not to types; remove it",
      minGeneration: pool.minGeneration !== undefined && "applies to categories, not to types; remove it",
    }),
  ];
}

function rangeProblems(pool: InstanceChoice, typeRule: Rule<string>): Problem[] {
  const { instanceFamilies: families, instanceCategories: categories, instanceCpus: cpus, minGeneration } = pool;
  const familyRule: Rule<string> = (family) => {
    if (instanceTypeRule(typeOfFamily(family)))
      return 'not a family; write the part before the dot, as "m7g" for m7g.large';
    return typeRule(typeOfFamily(family)) && `unusable: ${typeRule(typeOfFamily(family))}`;
  };
  return [
    ...eachField({
      instanceTypes: !families && !categories && 'missing; list types, or categories such as ["c", "m", "r"]',
      instanceCategories:
        (families && categories && "the pool lists its families already; keep one of the two") ||
        (categories?.length === 0 && "list a category"),
      instanceCpus: cpus?.length === 0 && "is empty; list a count, or leave it out",
      minGeneration: families && minGeneration !== undefined && "applies to categories, not to families; remove it",
    }),
    ...listProblems("instanceFamilies", families, familyRule),
    ...(categories?.length ? listProblems("instanceCategories", categories, categoryRule) : []),
    ...eachItem(["instanceCpus"], cpus, wholeNumberRule(1, 4096)),
    ...ifSet(["minGeneration"], minGeneration, wholeNumberRule(1, 20)),
  ];
}

/** `typeRule` validates that the pool's operating system can run on an instance type. */
export function instanceChoiceProblems(
  pool: InstanceChoice & { readonly spot?: boolean },
  typeRule: Rule<string>,
): Problem[] {
  const { instanceTypes: types, capacityTypes, spot } = pool;
  return [
    ...(types ? typeProblems(pool, types, typeRule) : rangeProblems(pool, typeRule)),
    ...architectureProblems(pool),
    ...problem(
      ["capacityTypes"],
      (capacityTypes?.length === 0 && "is empty; list one, or leave it out") ||
        (spot &&
          capacityTypes?.includes("on-demand") &&
          "spot = true launches only spot instances; keep one of the two"),
    ),
  ];
}
