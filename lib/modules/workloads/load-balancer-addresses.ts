import { Construct } from "constructs";
import { under } from "../../core/problems";
import type { Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { KubernetesObjects } from "../addons/objects";
import { POOL_LABEL } from "../pools/pool";
import { addressBlocks, addressRangeProblems } from "./rules/addresses";

export interface LoadBalancerAddressesProps extends Dependent {
  /** Free addresses on the nodes' subnet. Each entry is one address, `first-last`, or a CIDR range. */
  readonly ranges: readonly string[];
}

/** Has Cilium give LoadBalancer Services these addresses, and answer ARP for them. `Cilium` needs `announcesAddresses`. */
export class LoadBalancerAddresses extends Construct {
  readonly objects: KubernetesObjects;

  constructor(scope: Construct, id: string, props: LoadBalancerAddressesProps) {
    super(scope, id);
    const { ranges, dependsOn } = props;
    checkProps(this, props, under(["ranges"], addressRangeProblems(ranges)));
    const metadata = { name: "load-balancer-addresses" };
    // A pool's nodes are in AWS, where an announcement would reach nobody.
    const nodeSelector = { matchExpressions: [{ key: POOL_LABEL, operator: "DoesNotExist" }] };
    this.objects = new KubernetesObjects(this, "Resource", {
      ...metadata,
      objects: {
        pool: {
          apiVersion: "cilium.io/v2",
          kind: "CiliumLoadBalancerIPPool",
          metadata,
          spec: { blocks: addressBlocks(ranges) },
        },
        policy: {
          apiVersion: "cilium.io/v2alpha1",
          kind: "CiliumL2AnnouncementPolicy",
          metadata,
          spec: { loadBalancerIPs: true, nodeSelector },
        },
      },
      dependsOn,
    });
  }
}
