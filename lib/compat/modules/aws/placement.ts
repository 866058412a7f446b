import type { Construct } from "constructs";
import type { Nodes } from "../../../core/nodes";
import { checkQuorum } from "../../../modules/aws/quorum";
import type { AwsNode } from "../../../modules/aws/rules/nodes";

export { rememberPlacement } from "../../../modules/aws/placement";

/** @deprecated `Compute` checks the quorum itself. */
export function refuseJointResize(scope: Construct, clusterName: string, nodes: Nodes<AwsNode>): void {
  checkQuorum(scope, clusterName, nodes);
}
