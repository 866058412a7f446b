import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import type { Port } from "../../core/ports";
import type { AddonContext, AddonDefinition, AwsHost, Stage } from "../../modules/addons/definition";
import { ON_CONTROL_PLANES, type Placement } from "../../modules/addons/pods";
import type { AddonSequence } from "../../modules/addons/sequence";
import type { PolicyScope, Statement } from "../../modules/aws/policies/document";
import type { ClusterSpec } from "../../spec/cluster";
import { activeAddons } from "./list";

/** The resources and settings that a stack provides to its add-ons. */
export interface AddonHost {
  readonly scope: Construct;
  readonly sequence: AddonSequence;
  /** The nodes that the add-ons' controllers run on. @default on the control planes */
  readonly placement?: Placement;
  /** The cluster's AWS resources and permissions. @default the cluster has nothing in AWS */
  readonly aws?: AwsHost;
}

function policyScope({ identity, aws }: ClusterSpec): PolicyScope {
  return { clusterName: identity.clusterName, region: aws?.region ?? "", kmsKeyArn: identity.kmsKeyArn };
}

/** Returns the policies of the cluster's add-ons by name, for a role that they all share. */
export function addonPolicies(spec: ClusterSpec): Record<string, readonly Statement[]> {
  const policies = activeAddons(spec)
    .flatMap(({ permissions }) => permissions ?? [])
    .filter(({ needsOwnIdentity }) => !needsOwnIdentity);
  return Object.fromEntries(
    policies.map(({ name, statements }) => [name, statements(policyScope(spec), spec.hosting)]),
  );
}

/** Returns the ports on the control planes that the cluster's add-ons need the workers to reach. */
export function addonPorts(spec: ClusterSpec): Port[] {
  return activeAddons(spec).flatMap(({ ports = [] }) => (typeof ports === "function" ? ports(spec) : ports));
}

function contextFor({ chart, permissions }: AddonDefinition, cluster: ClusterSpec, host: AddonHost): AddonContext {
  const { scope, sequence, placement = ON_CONTROL_PLANES, aws } = host;
  const statements = permissions?.statements(policyScope(cluster), cluster.hosting) ?? [];
  const grantor = (permissions?.needsOwnIdentity && aws?.ownIdentities) || aws?.permissions;
  const grant = permissions && grantor?.grant({ ...permissions, serviceAccount: chart.name, statements });
  const granted = [...(grant?.policies ?? []), ...(grant?.bindings ?? [])];
  return {
    scope,
    cluster,
    placement,
    sequence,
    get aws() {
      if (!aws) throw new Error(`${chart.name} needs AWS, and this stack has nothing there; turn the add-on off`);
      const { kubernetesVersion } = cluster;
      return { ...aws, controller: { ...policyScope(cluster), kubernetesVersion, ...grant?.credentials } };
    },
    add: (build, needs = []) => void sequence.add(chart.name, build, [...granted, ...needs]),
    addFoundation: (build) => void sequence.foundation(chart.name, build, granted),
  };
}

/**
 * Grants the add-ons of these stages their permissions, and installs them in order. A stack installs every stage, and
 * adds its own resources in between. Returns what Karpenter's pools must depend on, if Karpenter was installed.
 */
export function installAddons(spec: ClusterSpec, host: AddonHost, ...stages: Stage[]): ITerraformDependable[] {
  return stages
    .flatMap((stage) => activeAddons(spec).filter((addon) => addon.stage === stage))
    .flatMap((addon) => addon.install?.(contextFor(addon, spec, host)) ?? []);
}
