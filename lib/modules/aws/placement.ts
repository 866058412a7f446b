import { DataAwsInstances } from "@cdktf/provider-aws/lib/data-aws-instances";
import type { Construct } from "constructs";
import { instanceTypeOf, placeNodes, type AwsNode } from "../../core/aws/nodes";
import { filterValues, mapValues } from "../../core/collections";
import type { Nodes } from "../../core/nodes";
import { hcl } from "../../terraform/expressions";
import { condition, EACH_KEY, forEach } from "../../terraform/meta-arguments";
import { Remembered } from "../../terraform/pins";
import { TerraformData } from "../../terraform/providers/terraform-data";

/** What a fixed node keeps for life, and what may change for only one control plane at a time. */

/**
 * Each node's zone and role as they were at its creation, keyed by name. Its subnet and its volume both read the zone
 * from here, so a new zone moves nothing and a rebuilt node returns to its volume.
 */
export function rememberPlacement(scope: Construct, nodes: Nodes<AwsNode>, zones: readonly string[]): Remembered {
  const startingZones = placeNodes(nodes, zones);
  const instead = "Add a node under a new name, then remove this one.";
  const placement = new Remembered(scope, "placement", { zone: hcl`each.value.zone`, role: hcl`each.value.role` }, [
    condition(
      hcl`contains(${zones}, self.input.zone)`,
      `Node ${EACH_KEY} is in ${hcl`self.input.zone`}, which is no longer listed. Put the zone back, or remove the node first.`,
    ),
    condition(
      hcl`!each.value.zone_is_stated || self.input.zone == each.value.zone`,
      `Node ${EACH_KEY} is in ${hcl`self.input.zone`} and cannot move to ${hcl`each.value.zone`}. ${instead}`,
    ),
    condition(
      hcl`self.input.role == each.value.role`,
      `Node ${EACH_KEY} is a ${hcl`self.input.role`} node and cannot become a ${hcl`each.value.role`} node. ${instead}`,
    ),
  ]);
  return forEach(
    placement,
    mapValues(nodes, ({ role, availabilityZone }, name) => ({
      role,
      zone: startingZones[name],
      zone_is_stated: Boolean(availabilityZone),
    })),
  );
}

/** A change of type stops an instance. This fails the plan if that would happen to several running control planes. */
export function refuseJointResize(scope: Construct, clusterName: string, nodes: Nodes<AwsNode>): void {
  const controlPlanes = filterValues(nodes, ({ role }) => role === "control-plane");
  const names = Object.keys(controlPlanes);
  if (names.length < 2) return;
  const running = (id: string, more: { name: string; values: string[] }[]): DataAwsInstances =>
    forEach(
      new DataAwsInstances(scope, id, {
        instanceStateNames: ["running"],
        filter: [
          { name: "tag:Cluster", values: [clusterName] },
          { name: "tag:Name", values: [`${clusterName}-${EACH_KEY}`] },
          ...more,
        ],
      }),
      mapValues(controlPlanes, instanceTypeOf),
    );
  const all = running("running", []);
  const settled = running("settled", [{ name: "instance-type", values: [hcl`each.value`] }]);
  const stopping = hcl`[for name, found in ${all} : name if length(found.ids) > length(${settled}[name].ids)]`;
  const oneAtATime = condition(
    hcl`length(${stopping}) <= 1`,
    `This plan would stop ${hcl`join(", ", ${stopping})`} at once to change their instance type, and etcd would lose its quorum. ` +
      "Set instance_type on one control plane in nodes, deploy, and repeat for the next.",
  );
  new TerraformData(scope, "resize_check", {}, { lifecycle: { precondition: [oneAtATime] } });
}
