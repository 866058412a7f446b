import { DataAwsEksClusterVersions } from "@cdktf/provider-aws/lib/data-aws-eks-cluster-versions";
import { Construct } from "constructs";
import { EKS_VERSIONS } from "../../../core/versions";
import { PlanWarning } from "../../../terraform/blocks";
import { hcl } from "../../../terraform/expressions";
import { condition, type Condition } from "../../../terraform/meta-arguments";
import type { DeployedCluster } from "./deployed";

/** Looks up the EKS support status of a Kubernetes version at plan time, and warns unless the support is standard. */
export class VersionSupport extends Construct {
  /** The precondition that EKS can create a cluster of this version. It always holds for an existing cluster. */
  readonly canCreate: Condition;

  constructor(scope: Construct, id: string, version: string, deployed: DeployedCluster) {
    super(scope, id);
    const listed = new DataAwsEksClusterVersions(this, "Resource", { includeAll: true });
    const withStatus = (...statuses: string[]): string =>
      hcl`[for entry in ${listed}.cluster_versions : entry.cluster_version if contains(${statuses}, entry.version_status)]`;
    const offered = hcl`contains(${withStatus("STANDARD_SUPPORT", "EXTENDED_SUPPORT")}, ${version})`;
    const standard = hcl`join(", ", sort(setintersection(${withStatus("STANDARD_SUPPORT")}, ${EKS_VERSIONS})))`;
    const choices = `Versions in standard support: ${hcl`coalesce(${standard}, "none that this release of cdktf-clusters knows")`}.`;

    this.canCreate = condition(
      hcl`${deployed.exists} || ${offered}`,
      `EKS creates no cluster with Kubernetes ${version} in this region. Change kubernetes_version. ${choices}`,
    );
    new PlanWarning(
      this,
      "standard",
      condition(
        hcl`!contains(${withStatus("EXTENDED_SUPPORT")}, ${version})`,
        `Kubernetes ${version} is in EKS's extended support, where a cluster costs $0.60 an hour instead of $0.10: about $365 more a month. ${choices}`,
      ),
    );
    new PlanWarning(
      this,
      "offered",
      condition(
        hcl`!${deployed.exists} || ${offered}`,
        `EKS does not offer Kubernetes ${version} in this region, and upgrades a cluster by itself once its version has left support. ${choices}`,
      ),
    );
  }
}
