import { SecurityGroup } from "@cdktf/provider-aws/lib/security-group";
import { VpcSecurityGroupEgressRule } from "@cdktf/provider-aws/lib/vpc-security-group-egress-rule";
import { VpcSecurityGroupIngressRule } from "@cdktf/provider-aws/lib/vpc-security-group-ingress-rule";
import type { TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { resourceName } from "../../core/aws/ids";
import { CILIUM_METRICS_PORTS, METRICS_PORTS, type ControllerName } from "../../core/aws/metrics-ports";
import { ownershipTagKey, type ClusterIdentity } from "../../core/aws/tags";
import { EVERYWHERE } from "../../core/cidr";
import { KUBERNETES_API_PORT, type Cni } from "../../core/kubernetes";
import { NODE_ROLES, type ByRole, type NodeRole } from "../../core/nodes";
import { KUBESPAN_PORT } from "../../core/talos/kubespan";
import { NODE_PORTS } from "../../core/talos/node-ports";
import { TALOS_API_PORT, TRUSTD_PORT, WORKER_TALOS_API_PORT } from "../../core/talos/ports";
import { EACH_VALUE, forEach } from "../../terraform/meta-arguments";
import { ec2Tags } from "./identity";

export type GroupName = NodeRole | "load-balancer";

interface Traffic {
  /** Part of the rule's address. */
  readonly id: string;
  /** AWS allows no apostrophe here. */
  readonly label: string;
  readonly protocol: "tcp" | "udp" | "icmp" | "-1";
  readonly port?: number;
  /** The end of a range that begins at `port`. */
  readonly lastPort?: number;
}

const tcp = (id: string, label: string, port: number): Traffic => ({ id, label, protocol: "tcp", port });

const EVERYTHING: Traffic = { id: "all", label: "All traffic", protocol: "-1" };
const KUBERNETES_API = tcp("kubernetes-api", "Kubernetes API", KUBERNETES_API_PORT);
const TALOS_API = tcp("talos-api", "Talos API", TALOS_API_PORT);
const WORKER_TALOS_API = tcp("worker-talos-api", "Talos API of the workers", WORKER_TALOS_API_PORT);
const NODE_TALOS_APIS = {
  ...tcp("node-talos-apis", "Talos API of each node", NODE_PORTS.first),
  lastPort: NODE_PORTS.last,
};
const KUBESPAN: Traffic = { id: "kubespan", label: "KubeSpan", protocol: "udp", port: KUBESPAN_PORT };
const ICMP: Traffic = { id: "icmp", label: "Ping and path MTU discovery", protocol: "icmp", port: -1 };

const CLUSTER_TRAFFIC = [
  KUBERNETES_API,
  tcp("trustd", "Talos trustd", TRUSTD_PORT),
  tcp("kubelet", "Kubelet", 10250),
  ICMP,
];

/** What workers may send to control planes. etcd and the Talos API stay closed to them, unless the CNI's needs are unknown. */
const WORKER_TO_CONTROL_PLANE: Readonly<Record<Cni, readonly Traffic[]>> = {
  cilium: [
    ...CLUSTER_TRAFFIC,
    { id: "cilium-vxlan", label: "Cilium VXLAN", protocol: "udp", port: 8472 },
    tcp("cilium-health", "Cilium health checks", 4240),
    tcp("hubble", "Hubble", 4244),
    { ...tcp("cilium-metrics", "Cilium metrics", CILIUM_METRICS_PORTS.first), lastPort: CILIUM_METRICS_PORTS.last },
  ],
  flannel: [...CLUSTER_TRAFFIC, { id: "flannel-vxlan", label: "Flannel VXLAN", protocol: "udp", port: 4789 }],
  none: [EVERYTHING],
};

type Peer = { readonly referencedSecurityGroupId: string } | { readonly cidrIpv4: string };

export interface SecurityGroupsProps extends ClusterIdentity {
  readonly vpcId: string;
  readonly adminCidrs: readonly string[];
  readonly cni: Cni;
  readonly workerTalosApi: boolean;
  readonly kubespan?: boolean;
  readonly controllers?: readonly ControllerName[];
  readonly loadBalancer: boolean;
  readonly portPerNode?: boolean;
  /** For a public load balancer, the ranges that nodes arrive from. Absent for an internal one. */
  readonly egressCidrs?: string;
}

/** Groups for the load balancer, the control planes and the workers. Every rule is a resource with a description. */
export class SecurityGroups extends Construct {
  readonly groups: ByRole<SecurityGroup> & { readonly "load-balancer"?: SecurityGroup };
  readonly rules: TerraformResource[] = [];

  constructor(
    scope: Construct,
    id: string,
    private readonly props: SecurityGroupsProps,
  ) {
    super(scope, id);
    this.groups = {
      ...(props.loadBalancer && {
        "load-balancer": this.group("load-balancer", "Load balancer for the Kubernetes and Talos APIs"),
      }),
      "control-plane": this.group("control-plane", "Control planes"),
      worker: this.group("worker", "Workers"),
    };
    if (props.loadBalancer) {
      this.admitToLoadBalancer();
      this.forward("control-plane", KUBERNETES_API);
      this.forward("control-plane", TALOS_API);
      if (props.workerTalosApi) this.forward("worker", TALOS_API);
    }

    this.connect("control-plane", "control-plane", EVERYTHING);
    this.connect("control-plane", "worker", EVERYTHING);
    this.connect("worker", "worker", EVERYTHING);
    for (const traffic of WORKER_TO_CONTROL_PLANE[props.cni]) this.connect("worker", "control-plane", traffic);
    for (const name of props.controllers ?? []) {
      this.connect("worker", "control-plane", tcp(`${name}-metrics`, `Metrics of ${name}`, METRICS_PORTS[name]));
    }
    if (props.kubespan) this.connect("worker", "control-plane", KUBESPAN);
    for (const role of NODE_ROLES) this.rule("to", role, EVERYTHING, "anywhere", { cidrIpv4: EVERYWHERE });
  }

  idOf(name: GroupName): string {
    const group = this.groups[name];
    if (!group) throw new Error(`${this.node.path}: this network was made without a load balancer; give it one`);
    return group.id;
  }

  private group(name: GroupName, description: string): SecurityGroup {
    const { props } = this;
    // The controllers open node ports in the one group of a node that carries the cluster's tag.
    const own = name === "load-balancer" ? {} : { [ownershipTagKey(props.clusterName)]: "owned" };
    return new SecurityGroup(this, name, {
      name: resourceName(props.clusterName, name, 255),
      description,
      vpcId: props.vpcId,
      // Rules that a controller added would otherwise hold up the deletion.
      revokeRulesOnDelete: true,
      tags: ec2Tags(props, name, own),
    });
  }

  private admitToLoadBalancer(): void {
    const { adminCidrs, egressCidrs, workerTalosApi, portPerNode } = this.props;
    const further = portPerNode ? [NODE_TALOS_APIS] : workerTalosApi ? [WORKER_TALOS_API] : [];
    for (const cidr of adminCidrs) {
      for (const traffic of [KUBERNETES_API, TALOS_API, ...further]) {
        this.rule("from", "load-balancer", traffic, `admin ${cidr}`, { cidrIpv4: cidr });
      }
    }
    if (egressCidrs) {
      const rule = this.rule("from", "load-balancer", KUBERNETES_API, "nodes behind NAT", { cidrIpv4: EACH_VALUE });
      forEach(rule, egressCidrs);
    } else {
      for (const role of NODE_ROLES) this.connect(role, "load-balancer", KUBERNETES_API);
    }
  }

  private forward(target: NodeRole, traffic: Traffic): void {
    this.rule("to", "load-balancer", traffic, target, { referencedSecurityGroupId: this.idOf(target) });
    this.connect("load-balancer", target, traffic);
  }

  private connect(source: GroupName, target: GroupName, traffic: Traffic): void {
    this.rule("from", target, traffic, source, { referencedSecurityGroupId: this.idOf(source) });
  }

  private rule(
    direction: "from" | "to",
    group: GroupName,
    traffic: Traffic,
    peerName: string,
    peer: Peer,
  ): TerraformResource {
    const Rule = direction === "from" ? VpcSecurityGroupIngressRule : VpcSecurityGroupEgressRule;
    const rule = new Rule(this, `${group}_${traffic.id}_${direction}_${peerName.replace(/\W/g, "-")}`, {
      securityGroupId: this.idOf(group),
      description: `${traffic.label} ${direction} ${peerName}`,
      ipProtocol: traffic.protocol,
      fromPort: traffic.port,
      toPort: traffic.lastPort ?? traffic.port,
      ...peer,
    });
    this.rules.push(rule);
    return rule;
  }
}
