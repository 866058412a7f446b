import { SecurityGroup } from "@cdktf/provider-aws/lib/security-group";
import { VpcSecurityGroupEgressRule } from "@cdktf/provider-aws/lib/vpc-security-group-egress-rule";
import { VpcSecurityGroupIngressRule } from "@cdktf/provider-aws/lib/vpc-security-group-ingress-rule";
import type { TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { EVERYWHERE } from "../../core/cidr";
import { KUBERNETES_API_PORT, type Cni } from "../../core/kubernetes";
import { NODE_ROLES, type ByRole, type NodeRole } from "../../core/nodes";
import { tcp, type Port } from "../../core/ports";
import { EACH_VALUE, forEach } from "../../terraform/meta-arguments";
import { KUBESPAN_PORT } from "../talos/kubespan";
import { CNI_PORTS, TALOS_API_PORT, TRUSTD_PORT, WORKER_TALOS_API_PORT } from "../talos/ports";
import { ec2Tags } from "./identity";
import { addIngressRules } from "./ingress";
import { ruleForEach } from "./ranges";
import { resourceName } from "./rules/ids";
import { RULE_GROUPS, type IngressRule, type WithIngressRules } from "./rules/ingress";
import { NODE_PORTS } from "./rules/load-balancer";
import { ownershipTagKey, type ClusterIdentity } from "./rules/tags";

export type GroupName = NodeRole | "load-balancer";

const EVERYTHING: Port = { id: "all", label: "All traffic", protocol: "-1" };
const KUBERNETES_API = tcp("kubernetes-api", "Kubernetes API", KUBERNETES_API_PORT);
const TALOS_API = tcp("talos-api", "Talos API", TALOS_API_PORT);
const WORKER_TALOS_API = tcp("worker-talos-api", "Talos API of the workers", WORKER_TALOS_API_PORT);
const NODE_TALOS_APIS = {
  ...tcp("node-talos-apis", "Talos API of each node", NODE_PORTS.first),
  lastPort: NODE_PORTS.last,
};
const KUBESPAN: Port = { id: "kubespan", label: "KubeSpan", protocol: "udp", port: KUBESPAN_PORT };
const ICMP: Port = { id: "icmp", label: "Ping and path MTU discovery", protocol: "icmp", port: -1 };

const CLUSTER_TRAFFIC = [
  KUBERNETES_API,
  tcp("trustd", "Talos trustd", TRUSTD_PORT),
  tcp("kubelet", "Kubelet", 10250),
  ICMP,
];

/** Lists the control plane ports open to workers. etcd and the Talos API stay closed unless the CNI is unknown. */
function workerPorts({ cni, ports = [], kubespan }: SecurityGroupsProps): Port[] {
  const ofCluster = cni === "none" ? [EVERYTHING] : [...CLUSTER_TRAFFIC, ...CNI_PORTS[cni]];
  return [...new Set([...ofCluster, ...ports, ...(kubespan ? [KUBESPAN] : [])])];
}

type AdminAccess = Pick<SecurityGroupsProps, "workerTalosApi" | "portPerNode">;

function adminPorts({ workerTalosApi, portPerNode }: AdminAccess): Port[] {
  return [KUBERNETES_API, TALOS_API, ...(portPerNode ? [NODE_TALOS_APIS] : workerTalosApi ? [WORKER_TALOS_API] : [])];
}

/** Returns the rules that the admin ranges have, which no further rule may repeat. */
export function adminRules(props: AdminAccess & { readonly adminCidrs?: readonly string[] }): IngressRule[] {
  return adminPorts(props).map(({ port, lastPort }) => ({
    group: "load-balancer",
    port,
    lastPort,
    cidrs: props.adminCidrs,
  }));
}

export function talosGroups(hasLoadBalancer: boolean): readonly GroupName[] {
  return hasLoadBalancer ? RULE_GROUPS : NODE_ROLES;
}

type Peer = { readonly referencedSecurityGroupId: string } | { readonly cidrIpv4: string };

export interface SecurityGroupsProps extends ClusterIdentity, WithIngressRules {
  readonly vpcId: string;
  readonly adminCidrs: readonly string[];
  readonly cni: Cni;
  readonly workerTalosApi: boolean;
  readonly kubespan?: boolean;
  readonly ports?: readonly Port[];
  readonly loadBalancer: boolean;
  readonly portPerNode?: boolean;
  /** The nodes' source ranges for a public load balancer. The value is undefined for an internal one. */
  readonly egressCidrs?: string;
}

/** The load balancer, control plane and worker security groups. Each rule is its own resource with a description. */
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
    for (const traffic of workerPorts(props)) this.connect("worker", "control-plane", traffic);
    for (const role of NODE_ROLES) this.rule("to", role, EVERYTHING, "anywhere", { cidrIpv4: EVERYWHERE });
    this.rules.push(...addIngressRules(this, props.securityGroupRules, (name) => this.idOf(name)));
  }

  idOf(name: GroupName): string {
    const group = this.groups[name];
    if (!group) throw new Error(`${this.node.path}: this network was made without a load balancer; give it one`);
    return group.id;
  }

  private group(name: GroupName, description: string): SecurityGroup {
    const { props } = this;
    // The controllers open NodePorts in whichever of a node's security groups has the cluster's ownership tag.
    const own = name === "load-balancer" ? {} : { [ownershipTagKey(props.clusterName)]: "owned" };
    return new SecurityGroup(this, name, {
      name: resourceName(props.clusterName, name, 255),
      description,
      vpcId: props.vpcId,
      // Rules that a controller added would otherwise block the group's deletion.
      revokeRulesOnDelete: true,
      tags: ec2Tags(props, name, own),
    });
  }

  private admitToLoadBalancer(): void {
    const { adminCidrs, egressCidrs } = this.props;
    for (const traffic of adminPorts(this.props)) {
      ruleForEach(adminCidrs, (cidr, name) =>
        this.rule("from", "load-balancer", traffic, `admin ${cidr}`, { cidrIpv4: cidr }, `admin-${name}`),
      );
    }
    if (egressCidrs) {
      const rule = this.rule("from", "load-balancer", KUBERNETES_API, "nodes behind NAT", { cidrIpv4: EACH_VALUE });
      forEach(rule, egressCidrs);
    } else {
      for (const role of NODE_ROLES) this.connect(role, "load-balancer", KUBERNETES_API);
    }
  }

  private forward(target: NodeRole, traffic: Port): void {
    this.rule("to", "load-balancer", traffic, target, { referencedSecurityGroupId: this.idOf(target) });
    this.connect("load-balancer", target, traffic);
  }

  private connect(source: GroupName, target: GroupName, traffic: Port): void {
    this.rule("from", target, traffic, source, { referencedSecurityGroupId: this.idOf(source) });
  }

  private rule(
    way: "from" | "to",
    group: GroupName,
    traffic: Port,
    peerName: string,
    peer: Peer,
    peerId = peerName.replace(/\W/g, "-"),
  ): TerraformResource {
    const Rule = way === "from" ? VpcSecurityGroupIngressRule : VpcSecurityGroupEgressRule;
    const rule = new Rule(this, `${group}_${traffic.id}_${way}_${peerId}`, {
      securityGroupId: this.idOf(group),
      description: `${traffic.label} ${way} ${peerName}`,
      ipProtocol: traffic.protocol,
      fromPort: traffic.port,
      toPort: traffic.lastPort ?? traffic.port,
      ...peer,
    });
    this.rules.push(rule);
    return rule;
  }
}
