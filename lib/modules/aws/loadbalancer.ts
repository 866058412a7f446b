import { Lb } from "@cdktf/provider-aws/lib/lb";
import { LbListener } from "@cdktf/provider-aws/lib/lb-listener";
import { LbTargetGroup } from "@cdktf/provider-aws/lib/lb-target-group";
import { LbTargetGroupAttachment } from "@cdktf/provider-aws/lib/lb-target-group-attachment";
import { Token, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { healthCheckProblems, withHealthCheckDefaults, type HealthCheck } from "../../core/aws/health-checks";
import { resourceName } from "../../core/aws/ids";
import type { ClusterIdentity } from "../../core/aws/tags";
import { filterValues, mapValues } from "../../core/collections";
import { KUBERNETES_API_PORT } from "../../core/kubernetes";
import type { NodeRole, Nodes } from "../../core/nodes";
import { under } from "../../core/problems";
import { nodePort, nodePortProblems } from "../../core/talos/node-ports";
import { TALOS_API_PORT, WORKER_TALOS_API_PORT } from "../../core/talos/ports";
import { hcl } from "../../terraform/expressions";
import { EACH_VALUE, forEach, type Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { identityProblems, serviceTags } from "./identity";
import type { LoadBalancerNetwork } from "./network";

const LONGEST_NAME = 32;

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

export interface LoadBalancerProps extends ClusterIdentity, Dependent {
  readonly network: LoadBalancerNetwork;
  /**
   * Lets a zone with no healthy control plane answer through another.
   * @default true
   */
  readonly crossZone?: boolean;
  /** @default every 10 s, with a timeout of 5 s and a threshold of 2 */
  readonly healthCheck?: HealthCheck;
}

/**
 * A network load balancer for the Kubernetes and Talos APIs. Machine configs name its address, so it comes before the
 * nodes, and `serve` adds them afterwards.
 */
export class LoadBalancer extends Construct {
  readonly resource: Lb;
  readonly dnsName: string;
  readonly targetGroups: Partial<Record<ApiName, LbTargetGroup>> = {};
  readonly listeners: Partial<Record<ApiName, LbListener>> = {};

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
      name: resourceName(props.clusterName, "api", LONGEST_NAME),
      loadBalancerType: "network",
      internal: network.internalLoadBalancer,
      subnets: [...network.loadBalancerSubnetIds],
      securityGroups: [network.loadBalancerSecurityGroupId],
      enableCrossZoneLoadBalancing: props.crossZone ?? true,
      tags: serviceTags(props),
      dependsOn: props.dependsOn && [...props.dependsOn],
    });
    this.dnsName = this.resource.dnsName;
  }

  /** Adds a listener and a target group for each API that one of `nodes` offers. Returns what a caller must wait for. */
  serve(nodes: Nodes<{ readonly instanceId: string }>): ITerraformDependable[] {
    return (Object.keys(APIS) as ApiName[]).flatMap((name) => {
      const targets = filterValues(nodes, ({ role }) => role === APIS[name].role);
      const instanceIds = mapValues(targets, ({ instanceId }) => instanceId);
      return Object.keys(instanceIds).length > 0 ? this.forward(name, instanceIds) : [];
    });
  }

  /**
   * Gives each node a listener of its own for the Talos API, at `nodePort(name)`. A node in maintenance mode forwards
   * nothing, so there is no other way to choose one.
   */
  serveEach(nodes: Nodes<{ readonly instanceId: string }>): ITerraformDependable[] {
    checkProps(this, { nodes }, under(["nodes"], nodePortProblems(nodes)));
    const scope = new Construct(this, "node");
    const group = forEach(
      this.targetGroup(scope, EACH_VALUE, TALOS_API_PORT),
      mapValues(nodes, (_, name) => resourceName(this.props.clusterName, `node-${name}`, LONGEST_NAME)),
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

  private forward(name: ApiName, instanceIds: Readonly<Record<string, string>>): ITerraformDependable[] {
    const scope = new Construct(this, name);
    const group = this.targetGroup(
      scope,
      resourceName(this.props.clusterName, name, LONGEST_NAME),
      APIS[name].nodePort,
    );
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
      // With the client's address kept, a control plane that is balanced to itself would hang.
      preserveClientIp: "false",
      deregistrationDelay: "30",
      connectionTermination: true,
      // Both APIs refuse anonymous requests, so only a TCP check can pass.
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
