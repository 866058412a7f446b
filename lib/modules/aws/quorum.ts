import { DataAwsInstances } from "@cdktf/provider-aws/lib/data-aws-instances";
import type { Construct } from "constructs";
import { filterValues, fromKeys, mapValues } from "../../core/collections";
import type { Nodes } from "../../core/nodes";
import { hcl } from "../../terraform/expressions";
import { EACH_KEY, EACH_VALUE, forEach } from "../../terraform/meta-arguments";
import { releasedNames, type Protection } from "../../terraform/protection";
import { QuorumCheck } from "../../terraform/quorum-check";
import { instanceTypeOf, type AwsNode } from "./rules/nodes";

/** Checks etcd's quorum by asking EC2 which control planes are running and which a change of type would stop. */
export function checkQuorum(
  scope: Construct,
  clusterName: string,
  nodes: Nodes<AwsNode>,
  protection: Protection = {},
): QuorumCheck | undefined {
  const controlPlanes = filterValues(nodes, ({ role }) => role === "control-plane");
  if (Object.keys(controlPlanes).length === 0) return undefined;
  const find = (id: string, more: { name: string; values: string[] }[]): DataAwsInstances =>
    new DataAwsInstances(scope, id, {
      instanceStateNames: ["running"],
      filter: [
        { name: "tag:Cluster", values: [clusterName] },
        { name: "tag:Name", values: [`${clusterName}-${EACH_KEY}`] },
        { name: "tag:NodeType", values: ["control-plane"] },
        ...more,
      ],
    });
  const types = mapValues(controlPlanes, instanceTypeOf);
  const removed = fromKeys(releasedNames({ remove: protection.remove }, "node"), () => "removed");
  const all = forEach(find("running", []), { ...removed, ...types });
  const settled = forEach(find("settled", [{ name: "instance-type", values: [EACH_VALUE] }]), types);
  return new QuorumCheck(scope, "resize_check", {
    controlPlanes: Object.keys(controlPlanes),
    running: hcl`[for name, found in ${all} : name if length(found.ids) > 0]`,
    restarted: hcl`[for name, found in ${settled} : name if length(found.ids) < length(${all}[name].ids)]`,
    protection,
  });
}
