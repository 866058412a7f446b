import { Lb } from "@cdktf/provider-aws/lib/lb";
import { LbListener } from "@cdktf/provider-aws/lib/lb-listener";
import { LbTargetGroup } from "@cdktf/provider-aws/lib/lb-target-group";
import { LbTargetGroupAttachment } from "@cdktf/provider-aws/lib/lb-target-group-attachment";
import { Token, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { filterValues, mapValues } from "../../core/collections";
import { KUBERNETES_API_PORT } from "../../core/kubernetes";
import type { NodeRole, Nodes } from "../../core/nodes";
import { problem, under } from "../../core/problems";
import { dependenciesOf } from "../../terraform/across-stacks";
import { hcl } from "../../terraform/expressions";
import { EACH_VALUE, forEach, type Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { deletionFlag, type Protected } from "../../terraform/protection";
import { TALOS_API_PORT, WORKER_TALOS_API_PORT } from "../talos/ports";
import { identityProblems, serviceTags } from "./identity";
import type { LoadBalancerNetwork } from "./network";
import { loadBalancerName } from "./rules/ids";
import {
  healthCheckProblems,
  nodePort,
  nodePortProblems,
  withHealthCheckDefaults,
  type HealthCheck,
} from "./rules/load-balancer";
import type { ClusterIdentity } from "./rules/tags";

interface Api {
  readonly role: NodeRole;
  readonly listenerPort: number;
  readonly nodePort: number;
}

const APIS = {
  kubernetes: { role: "control-plane", listenerPort: KUBERNETES_API_PORT, nodePort: KUBERNETES_API_PORT },
  talos: { role: "control-plane", listenerPort: TALOS_API_PORT, nodePort: TALOS_API_PORT },
  "talos-workers": { role: "worker", listenerPort: WORKER_TALOS_API_PORT, nodePort: TALOS_API_PORT },
} as const satisfies Record<string, Api>;

export type ApiName = keyof typeof APIS;

export interface LoadBalancerProps extends ClusterIdentity, Dependent, Protected {
  readonly network: LoadBalancerNetwork;
  /** Whether a zone with no healthy control plane forwards traffic to another zone. @default true */
  readonly crossZone?: boolean;
  /** @default every 10 s, with a timeout of 5 s and a threshold of 2 */
  readonly healthCheck?: HealthCheck;
}

/**
 * A network load balancer for the Kubernetes and Talos APIs. Machine configs contain its address, so it is created
 * before the nodes, and `serve` registers the nodes afterwards.
 */
export class LoadBalancer extends Construct {
  readonly resource: Lb;
  readonly dnsName: string;
  readonly targetGroups: Partial<Record<ApiName, LbTargetGroup>> = {};
  readonly listeners: Partial<Record<ApiName, LbListener>> = {};
  private readonly served = new Set<string>();

  constructor(
    scope: Construct,
    id: string,
    private readonly props: LoadBalancerProps,
  ) {
    super(scope, id);
    checkProps(this, props, [
      ...identityProblems(props),
      ...under(["healthCheck"], healthCheckProblems(props.healthCheck ?? {})),
    ]);
    const { network } = props;
    this.resource = new Lb(this, "Resource", {
      name: loadBalancerName(props.clusterName, "api"),
      loadBalancerType: "network",
      internal: network.internalLoadBalancer,
      subnets: [...network.loadBalancerSubnetIds],
      securityGroups: [network.loadBalancerSecurityGroupId],
      enableCrossZoneLoadBalancing: props.crossZone ?? true,
      enableDeletionProtection: deletionFlag(props.protection),
      tags: serviceTags(props),
      dependsOn: dependenciesOf(this, props.dependsOn),
    });
    this.dnsName = this.resource.dnsName;
  }

  /**
   * Adds a listener and a target group for each API that `nodes` serve. Returns the resources to wait for. If the nodes
   * are in another stack, pass a `scope` there, such as their `Compute`: this stack cannot refer to that one.
   */
  serve(nodes: Nodes<{ readonly instanceId: string }>, scope: Construct = this): ITerraformDependable[] {
    return (Object.keys(APIS) as ApiName[]).flatMap((name) => {
      const targets = filterValues(nodes, ({ role }) => role === APIS[name].role);
      const instanceIds = mapValues(targets, ({ instanceId }) => instanceId);
      return Object.keys(instanceIds).length > 0 ? this.forward(scope, name, instanceIds) : [];
    });
  }

  /**
   * Gives each node its own listener for the Talos API, at `nodePort(name)`. A node in maintenance mode does not proxy
   * requests, so there is no other way to reach a specific node. `parent` is like the `scope` of `serve`.
   */
  serveEach(nodes: Nodes<{ readonly instanceId: string }>, parent: Construct = this): ITerraformDependable[] {
    checkProps(this, { nodes }, under(["nodes"], nodePortProblems(nodes)));
    const scope = this.listenerScope(parent, "node");
    const group = forEach(
      this.targetGroup(scope, EACH_VALUE, TALOS_API_PORT),
      mapValues(nodes, (_, name) => loadBalancerName(this.props.clusterName, `node-${name}`)),
    );
    const targetGroupArn = hcl`${group}[each.key].arn`;
    return [
      forEach(
        this.listener(scope, Token.asNumber(EACH_VALUE), targetGroupArn),
        mapValues(nodes, (_, name) => nodePort(name)),
      ),
      forEach(
        new LbTargetGroupAttachment(scope, "target", { targetGroupArn, targetId: EACH_VALUE }),
        mapValues(nodes, ({ instanceId }) => instanceId),
      ),
    ];
  }

  private listenerScope(parent: Construct, name: ApiName | "node"): Construct {
    const again = `already serves these nodes' ports; pass all the nodes in one call`;
    checkProps(this, {}, problem([], this.served.has(name) && again));
    this.served.add(name);
    return new Construct(parent, parent === this ? name : `${this.node.id}_${name}`);
  }

  private forward(
    parent: Construct,
    name: ApiName,
    instanceIds: Readonly<Record<string, string>>,
  ): ITerraformDependable[] {
    const scope = this.listenerScope(parent, name);
    const group = this.targetGroup(scope, loadBalancerName(this.props.clusterName, name), APIS[name].nodePort);
    const listener = this.listener(scope, APIS[name].listenerPort, group.arn);
    const targets = new LbTargetGroupAttachment(scope, "target", { targetGroupArn: group.arn, targetId: EACH_VALUE });
    this.targetGroups[name] = group;
    this.listeners[name] = listener;
    return [listener, forEach(targets, instanceIds)];
  }

  private targetGroup(scope: Construct, name: string, port: number): LbTargetGroup {
    const { props } = this;
    const { intervalSeconds, timeoutSeconds, threshold } = withHealthCheckDefaults(props.healthCheck ?? {});
    return new LbTargetGroup(scope, "Resource", {
      name,
      vpcId: props.network.vpcId,
      targetType: "instance",
      protocol: "TCP",
      port,
      // If the client IP were preserved, a connection from a control plane back to itself would hang.
      preserveClientIp: "false",
      deregistrationDelay: "30",
      connectionTermination: true,
      // Both APIs reject anonymous requests, so only a TCP health check can pass.
      healthCheck: {
        protocol: "TCP",
        interval: intervalSeconds,
        timeout: timeoutSeconds,
        healthyThreshold: threshold,
        unhealthyThreshold: threshold,
      },
      tags: serviceTags(props),
    });
  }

  private listener(scope: Construct, port: number, targetGroupArn: string): LbListener {
    return new LbListener(scope, "listener", {
      loadBalancerArn: this.resource.arn,
      protocol: "TCP",
      port,
      defaultAction: [{ type: "forward", targetGroupArn }],
      tags: serviceTags(this.props),
    });
  }
}
