import { Token } from "cdktf";
import { sortedUnique } from "../../../core/collections";
import { hcl } from "../../../terraform/expressions";
import { poolArchitectures } from "../../aws/rules/instance-choice";
import type { KarpenterPool } from "../../aws/rules/karpenter";
import { AMD_GPU_FAMILY, strayCategories } from "../../pools/gpu";
import type { KarpenterNodePoolProps } from "./pool";

/** The props that decide which instances a pool launches. Any `talos` stands for that system. */
type Choosing = KarpenterPool &
  Pick<KarpenterNodePoolProps, "avoidUnfitTypes" | "followsImpliedMaxPods"> & { readonly talos?: object };

/** A demand on one of the labels of a NodePool's nodes. */
export interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values: readonly string[];
}

/** Returns `implied`, or an expression for it if only the state knows whether the pool follows its implied limit. */
export function ifFollowing<T>(props: Choosing, implied: T, otherwise: T): T | string {
  const { impliedMaxPods, maxPods, followsImpliedMaxPods: follows = true } = props;
  if (impliedMaxPods === undefined || maxPods !== undefined || follows === true) return implied;
  return hcl`${follows} ? ${implied} : ${otherwise}`;
}

export function requirementsOf(props: Choosing): Requirement[] {
  const { instanceTypes, instanceFamilies, instanceCategories = [], instanceCpus, minGeneration } = props;
  const rule = (key: string, operator: string, values: readonly string[]): Requirement => ({ key, operator, values });
  const instance = (fact: string): string => `karpenter.k8s.aws/instance-${fact}`;
  const avoid = (fact: string, values: readonly string[]): Requirement[] =>
    props.avoidUnfitTypes && values.length > 0
      ? [rule(instance(fact), "NotIn", Token.asList(hcl`${props.avoidUnfitTypes} ? ${values} : []`))]
      : [];
  const byCategory = [
    instanceFamilies
      ? rule(instance("family"), "In", sortedUnique(instanceFamilies))
      : rule(instance("category"), "In", sortedUnique(instanceCategories)),
    ...(instanceCpus ? [rule(instance("cpu"), "In", sortedUnique(instanceCpus.map(String)))] : []),
    ...(minGeneration ? [rule(instance("generation"), "Gt", [String(minGeneration - 1)])] : []),
    ...avoid("category", strayCategories(sortedUnique(instanceCategories))),
    ...avoid("family", instanceCategories.includes("g") ? [AMD_GPU_FAMILY] : []),
    ...avoid("size", props.talos ? ["micro"] : []),
    // These rules exclude the types that validation would reject in an explicit list.
    rule(instance("size"), "NotIn", props.talos ? ["nano"] : ["micro", "nano"]),
    ...(props.talos ? [rule(instance("family"), "NotIn", ["t1", "t2"])] : []),
    // Only Nitro instances take address prefixes, so a Xen instance would not hold the pods that Karpenter expects.
    ...(!props.talos && props.impliedMaxPods
      ? [rule(instance("hypervisor"), "NotIn", Token.asList(hcl`${ifFollowing(props, ["xen"], [])}`))]
      : []),
  ];
  return [
    rule("kubernetes.io/os", "In", ["linux"]),
    rule("kubernetes.io/arch", "In", poolArchitectures(props)),
    rule("karpenter.sh/capacity-type", "In", sortedUnique(props.capacityTypes ?? [props.spot ? "spot" : "on-demand"])),
    ...(instanceTypes ? [rule("node.kubernetes.io/instance-type", "In", sortedUnique(instanceTypes))] : byCategory),
  ];
}
