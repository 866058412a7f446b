import type { Construct } from "constructs";
import { mapValues } from "../../core/collections";
import type { Nodes } from "../../core/nodes";
import { hcl } from "../../terraform/expressions";
import { condition, EACH_KEY, forEach } from "../../terraform/meta-arguments";
import { Remembered } from "../../terraform/pins";
import { Preflight } from "../../terraform/preflight";
import { placeNodes, type AwsNode } from "./rules/nodes";

/**
 * Records each node's zone and role at its creation, keyed by name. The node's subnet and volume both use the recorded
 * zone, so adding a zone moves nothing and a rebuilt node returns to its volume's zone.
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
  Preflight.add(placement);
  return forEach(
    placement,
    mapValues(nodes, ({ role, availabilityZone }, name) => ({
      role,
      zone: startingZones[name],
      zone_is_stated: Boolean(availabilityZone),
    })),
  );
}
