import { DataAwsEbsVolume } from "@cdktf/provider-aws/lib/data-aws-ebs-volume";
import { DataAwsEbsVolumes } from "@cdktf/provider-aws/lib/data-aws-ebs-volumes";
import { Construct } from "constructs";
import { PlanWarning } from "../../terraform/blocks";
import { hcl } from "../../terraform/expressions";
import { condition, forEach } from "../../terraform/meta-arguments";
import type { ClusterIdentity } from "./rules/tags";

/** Warns in each plan while `keys`, an expression for a map of names to key ARNs, has another key than `keyArn`. */
export function warnOfOtherKeys(
  scope: Construct,
  keyArn: string,
  keys: string,
  message: (names: string) => string,
): void {
  const others = hcl`[for name, key in ${keys} : name if key != ${keyArn}]`;
  new PlanWarning(scope, "has_the_key", condition(hcl`length(${others}) == 0`, message(hcl`join(", ", ${others})`)));
}

/** Warns while a pool's newest node has another key. `outcome` says how its nodes come to have the new one. */
export function warnOfPoolKey(
  parent: Construct,
  { clusterName, kmsKeyArn }: ClusterIdentity,
  pool: string,
  outcome: string,
): void {
  if (!kmsKeyArn) return;
  const scope = new Construct(parent, "volumes");
  const filter = [
    { name: "tag:Cluster", values: [clusterName] },
    { name: "tag:Pool", values: [pool] },
    { name: "status", values: ["in-use"] },
  ];
  const attached = new DataAwsEbsVolumes(scope, "attached", { filter });
  const newest = forEach(
    new DataAwsEbsVolume(scope, "newest", { filter, mostRecent: true }),
    hcl`toset(length(${attached}.ids) > 0 ? [${pool}] : [])`,
  );
  warnOfOtherKeys(
    scope,
    kmsKeyArn,
    hcl`{for name, volume in ${newest} : name => volume.kms_key_id}`,
    () => `The nodes of pool ${pool} have another key than kms_key_arn. ${outcome}`,
  );
}
