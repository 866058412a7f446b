import { hcl } from "../../terraform/expressions";
import type { InstanceTypeFacts } from "./launch-checks";

/** What pods may request on one node. Each is an expression. */
export interface Allocatable {
  readonly cpuMillicores: string;
  readonly memoryMiB: string;
  readonly pods: string;
}

export type NodeSystem = "talos" | "eks";

/** The share of an instance's nominal memory that is left once firmware and the kernel have taken theirs. */
const VISIBLE_MEMORY = 0.95;

/** The kubelet's hard eviction threshold. */
const EVICTION_MIB = 100;

/** What each system keeps back from `type`, an expression for EC2's description of an instance type. */
const RESERVED: Readonly<Record<NodeSystem, (type: string) => Allocatable>> = {
  talos: () => ({ cpuMillicores: hcl`50`, memoryMiB: hcl`384`, pods: hcl`110` }),
  eks: (type) => {
    const cores = hcl`${type}.default_vcpus`;
    // The VPC CNI gives each pod a secondary address of one of the node's interfaces.
    const pods = hcl`(${type}.maximum_network_interfaces * (${type}.maximum_ipv4_addresses_per_interface - 1) + 2)`;
    return {
      // 6% of the first core, 1% of the second, 0.5% of the next two and 0.25% of the rest.
      cpuMillicores: hcl`(60 + 10 * min(1, ${cores} - 1) + 5 * min(2, max(0, ${cores} - 2)) + 2.5 * max(0, ${cores} - 4))`,
      memoryMiB: hcl`(255 + 11 * min(${pods}, ${cores} < 30 ? 110 : 250))`,
      pods: hcl`min(${pods}, 110)`,
    };
  },
};

/** The least that any of `instanceTypes` offers, from EC2's facts about them and the system's own reservations. */
export function allocatableOf(
  facts: InstanceTypeFacts,
  instanceTypes: readonly string[],
  system: NodeSystem,
): Allocatable {
  const type = hcl`type`;
  const kept = RESERVED[system](type);
  const least = (amount: string): string => hcl`min([for type in ${facts.describe(instanceTypes)} : ${amount}]...)`;
  return {
    cpuMillicores: least(hcl`type.default_vcpus * 1000 - ${kept.cpuMillicores}`),
    memoryMiB: least(hcl`type.memory_size * ${VISIBLE_MEMORY} - ${kept.memoryMiB} - ${EVICTION_MIB}`),
    pods: least(kept.pods),
  };
}

/** The same amounts as Kubernetes quantities. */
export function asQuantities({ cpuMillicores, memoryMiB }: Allocatable): Record<"cpu" | "memory", string> {
  return { cpu: `${hcl`floor(${cpuMillicores})`}m`, memory: `${hcl`floor(${memoryMiB})`}Mi` };
}
