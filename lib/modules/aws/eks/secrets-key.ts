import { KmsKey } from "@cdktf/provider-aws/lib/kms-key";
import type { Construct } from "constructs";
import { hcl } from "../../../terraform/expressions";
import { Remembered } from "../../../terraform/pins";
import { serviceTags } from "../identity";
import { warnOfOtherKeys } from "../key-warnings";
import type { ClusterIdentity } from "../rules/tags";
import type { DeployedCluster } from "./deployed";

/**
 * Returns the key for a cluster's Kubernetes secrets: `kmsKeyArn` if the cluster was created with it, and otherwise one
 * of its own. The choice is recorded, because another key would replace the cluster.
 */
export function secretsKeyFor(
  scope: Construct,
  identity: ClusterIdentity,
  deployed: DeployedCluster,
): { own: KmsKey; arn: string } {
  const { clusterName, kmsKeyArn } = identity;
  const choice = new Remembered(scope, "secrets_choice", {
    own: kmsKeyArn ? deployed.exists : true,
    arn: kmsKeyArn ?? "",
  });
  const own = new KmsKey(scope, "secrets", {
    description: `Kubernetes secrets of ${clusterName}`,
    enableKeyRotation: true,
    tags: serviceTags(identity),
  });
  const arn = hcl`(${choice}.input.own ? one(${own}[*].arn) : ${choice}.input.arn)`;
  if (kmsKeyArn) {
    own.addOverride("count", hcl`${choice}.input.own ? 1 : 0`);
    warnOfOtherKeys(
      scope,
      kmsKeyArn,
      hcl`{secrets = ${arn}}`,
      () =>
        "The cluster's Kubernetes secrets stay encrypted with the key that it was created with, because EKS cannot change that key.",
    );
  }
  return { own, arn };
}
