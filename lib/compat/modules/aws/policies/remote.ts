import { clusterAutoscalerStatements } from "../../../../modules/aws/policies/cluster-autoscaler";
import type { PolicyScope, Statement } from "../../../../modules/aws/policies/document";
import { withinRegion } from "../../../../modules/aws/policies/remote";

export { remoteCloudControllerStatements } from "../../../../modules/aws/policies/remote";

/** Returns Cluster Autoscaler's statements for a `ControllerUser`. */
export function remoteAutoscalerStatements(scope: PolicyScope): Statement[] {
  return withinRegion(scope.region, clusterAutoscalerStatements(scope));
}
