import { mapValues } from "../../../core/collections";
import { byRole, namesWithRole, type ByRole, type NodeRole, type Nodes } from "../../../core/nodes";
import { eachField, type Problem } from "../../../core/problems";
import { idRule } from "./ids";
import { talosInstanceTypeRule } from "./instance-types";
import { listedZoneRule } from "./regions";
import { tagValueRule } from "./tags";
import { DEFAULT_ROOT_VOLUME_GIB, rootVolumeRule } from "./volumes";

export const DEFAULT_INSTANCE_TYPES: ByRole<string> = { "control-plane": "t3.large", worker: "t3.xlarge" };

/** A fixed EC2 node. */
export interface AwsNode {
  readonly role: NodeRole;
  /** @default t3.large for a control plane, t3.xlarge for a worker */
  readonly instanceType?: string;
  /** @default each role's nodes take the zones in turn, in name order; a deployed node keeps its zone */
  readonly availabilityZone?: string;
  /** @default the cluster's image */
  readonly amiId?: string;
  /** @default 50 */
  readonly rootVolumeSizeGiB?: number;
  /** The `Schedule` tag. @default that of `tags`, or else always-on for a control plane and weekday-business-hours for a worker */
  readonly scheduleTag?: string;
}

export function instanceTypeOf(node: AwsNode): string {
  return node.instanceType ?? DEFAULT_INSTANCE_TYPES[node.role];
}

/** Returns the zone that each node is created in. */
export function placeNodes(nodes: Nodes<AwsNode>, zones: readonly string[]): Record<string, string | undefined> {
  const order = byRole((role) => namesWithRole(nodes, role));
  return mapValues(
    nodes,
    (node, name) => node.availabilityZone ?? zones[order[node.role].indexOf(name) % zones.length],
  );
}

export function awsNodeProblems(node: AwsNode, zones: readonly string[], clusterHasOwnImage = false): Problem[] {
  const ownImage = Boolean(node.amiId) || clusterHasOwnImage;
  return eachField({
    instanceType: talosInstanceTypeRule(node.role)(instanceTypeOf(node)),
    availabilityZone: node.availabilityZone && listedZoneRule(zones)(node.availabilityZone),
    amiId: node.amiId && idRule("ami")(node.amiId),
    rootVolumeSizeGiB: rootVolumeRule(ownImage)(node.rootVolumeSizeGiB ?? DEFAULT_ROOT_VOLUME_GIB),
    scheduleTag: node.scheduleTag && tagValueRule(node.scheduleTag),
  });
}
