import { hcl } from "../../terraform/expressions";
import { MAX_PODS, TALOS_RESERVED } from "../talos/kubelet";
import type { InstanceTypeFacts } from "./launch-checks";

/** The resources that pods may request on one node. Each value is a Terraform expression. */
export interface Allocatable {
  readonly cpuMillicores: string;
  readonly memoryMiB: string;
  readonly pods: string;
}

export type NodeSystem = "talos" | "eks";

/** The fraction of an instance's nominal memory that the firmware and the kernel leave available. */
const VISIBLE_MEMORY = 0.95;

/** The kubelet's hard eviction threshold. */
const EVICTION_MIB = 100;

/** Each system's reservations and pod limit. `type` is an expression for EC2's description of an instance type. */
const RESERVED: Readonly<Record<NodeSystem, (type: string, maxPods?: number) => Allocatable>> = {
  talos: (_, maxPods = MAX_PODS) => ({
    cpuMillicores: hcl`${TALOS_RESERVED.cpuMillicores}`,
    memoryMiB: hcl`${TALOS_RESERVED.memoryMiB}`,
    pods: hcl`${maxPods}`,
  }),
  eks: (type, maxPods) => {
    const cores = hcl`${type}.default_vcpus`;
    // The VPC CNI gives each pod a secondary address of one of the node's interfaces.
    const pods = hcl`(${type}.maximum_network_interfaces * (${type}.maximum_ipv4_addresses_per_interface - 1) + 2)`;
    return {
      // EKS reserves 6% of the first core, 1% of the second, 0.5% of the next two and 0.25% of the rest.
      cpuMillicores: hcl`(60 + 10 * min(1, ${cores} - 1) + 5 * min(2, max(0, ${cores} - 2)) + 2.5 * max(0, ${cores} - 4))`,
      // A managed group reserves memory for EKS's own limit and Karpenter for the pool's, so the larger one counts.
      memoryMiB: maxPods
        ? hcl`(255 + 11 * max(${maxPods}, ${cores} < 30 ? 110 : 250))`
        : hcl`(255 + 11 * min(${pods}, ${cores} < 30 ? 110 : 250))`,
      pods: maxPods ? hcl`${maxPods}` : hcl`min(${pods}, ${MAX_PODS})`,
    };
  },
};

/** Returns the smallest allocatable amounts among `instanceTypes`, from EC2's data and the system's reservations. */
export function allocatableOf(
  facts: InstanceTypeFacts,
  instanceTypes: readonly string[],
  system: NodeSystem,
  maxPods?: number,
): Allocatable {
  const type = hcl`type`;
  const kept = RESERVED[system](type, maxPods);
  const least = (amount: string): string => hcl`min([for type in ${facts.describe(instanceTypes)} : ${amount}]...)`;
  return {
    cpuMillicores: least(hcl`type.default_vcpus * 1000 - ${kept.cpuMillicores}`),
    memoryMiB: least(hcl`type.memory_size * ${VISIBLE_MEMORY} - ${kept.memoryMiB} - ${EVICTION_MIB}`),
    pods: least(kept.pods),
  };
}

/** Formats the allocatable CPU and memory as Kubernetes quantities. */
export function asQuantities({ cpuMillicores, memoryMiB }: Allocatable): Record<"cpu" | "memory", string> {
  return { cpu: `${hcl`floor(${cpuMillicores})`}m`, memory: `${hcl`floor(${memoryMiB})`}Mi` };
}
