import { VpcSecurityGroupEgressRule } from "@cdktf/provider-aws/lib/vpc-security-group-egress-rule";
import { VpcSecurityGroupIngressRule } from "@cdktf/provider-aws/lib/vpc-security-group-ingress-rule";
import { TerraformStack, type TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { sortedEntries } from "../../core/collections";
import { problem, type Problem } from "../../core/problems";
import { hasToken } from "../../core/tokens";
import { downstreamOf } from "../../terraform/across-stacks";
import { checkProps } from "../../terraform/props";
import { idRule } from "./rules/ids";
import { portsOf, trafficProblems, type Traffic } from "./rules/traffic";

/** A security group: a `SecurityGroup`, a data source for one, or `{ id }`. */
export interface Peer {
  readonly id: string;
}

export interface ConnectionOptions {
  /** The peer's name in the rules' addresses and descriptions. @default the peer's construct id, or else its `id` */
  readonly name?: string;
  /** Where the rules go. @default with the nodes, or with the peer if that is in a stack which was created later */
  readonly scope?: Construct;
}

type Way = "to" | "from";

function peerProblems(peer: Peer, way: Way, name: string): Problem[] {
  const inline = way === "to" ? "ingress" : "egress";
  return [
    ...problem(["peer", "id"], idRule("sg")(peer.id)),
    ...problem(
      ["name"],
      hasToken(name) && "a token cannot be part of an address; pass the group's construct, or a name",
    ),
    ...problem(
      ["peer"],
      Boolean(Reflect.get(peer, `${inline}Input`)) &&
        `has inline ${inline} rules, so each deploy would remove this one again; make them resources of their own`,
    ),
  ];
}

/** Opens ports between a cluster's nodes, and so its pods, and other security groups. */
export class Connections {
  private readonly made = new Map<string, { peer: Peer; rules: TerraformResource[] }>();

  /** `securityGroupIds` has the nodes' groups, each under the name that descriptions give it. */
  constructor(
    private readonly owner: Construct,
    private readonly clusterName: string,
    readonly securityGroupIds: Readonly<Record<string, string>>,
  ) {}

  /** Lets the nodes reach a group, such as a database's. A number is a TCP port. Returns the rules. */
  allowTo(peer: Peer, traffic: number | Traffic, options: ConnectionOptions = {}): TerraformResource[] {
    return this.connect("to", peer, traffic, options);
  }

  /** Lets a group, such as a load balancer's, reach the nodes. A number is a TCP port. Returns the rules. */
  allowFrom(peer: Peer, traffic: number | Traffic, options: ConnectionOptions = {}): TerraformResource[] {
    return this.connect("from", peer, traffic, options);
  }

  private connect(way: Way, peer: Peer, given: number | Traffic, options: ConnectionOptions): TerraformResource[] {
    const traffic = typeof given === "number" ? { port: given } : given;
    const { name = Construct.isConstruct(peer) ? peer.node.id : peer.id, scope = downstreamOf(this.owner, peer) } =
      options;
    const ports = portsOf(traffic);
    const label = [ports.ipProtocol.replace("-1", "all"), ...new Set([traffic.port, traffic.lastPort])]
      .filter((part) => part !== undefined)
      .join("-");
    const id = `${label}_${way}_${name}`;
    const earlier = this.made.get(id);
    const isRepeated = earlier && (earlier.peer === peer || earlier.peer.id === peer.id);
    checkProps(
      this.owner,
      { peer, ...traffic },
      [
        ...peerProblems(peer, way, name),
        ...trafficProblems(traffic),
        ...problem(["name"], earlier && !isRepeated && `another peer is also called ${name}; pass a name for this one`),
      ],
      ["port", "lastPort", "protocol"],
    );
    if (earlier) return earlier.rules;

    const prefix = scope === this.owner ? "" : `${TerraformStack.of(this.owner).node.id}_`;
    // AWS takes few characters in a description.
    const peerName = name.replace(/[^\w .:/-]/g, "-");
    const rules = sortedEntries(this.securityGroupIds).flatMap(([role, nodes]) => {
      const ours = `${this.clusterName} ${role}`;
      const description = way === "to" ? `From ${ours} to ${peerName}` : `From ${peerName} to ${ours}`;
      const [source, target] = way === "to" ? [nodes, peer.id] : [peer.id, nodes];
      const rule = (
        Rule: typeof VpcSecurityGroupEgressRule | typeof VpcSecurityGroupIngressRule,
        suffix: string,
        on: string,
        other: string,
      ): TerraformResource =>
        new Rule(scope, `${prefix}${role}_${id}${suffix}`, {
          ...ports,
          description,
          securityGroupId: on,
          referencedSecurityGroupId: other,
        });
      // The nodes may send anything. A group that Terraform made may send nothing until a rule says so.
      const egress = way === "from" ? [rule(VpcSecurityGroupEgressRule, "_egress", source, target)] : [];
      return [rule(VpcSecurityGroupIngressRule, "", target, source), ...egress];
    });
    this.made.set(id, { peer, rules });
    return rules;
  }
}
