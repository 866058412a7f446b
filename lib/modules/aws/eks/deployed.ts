import { DataAwsEksCluster } from "@cdktf/provider-aws/lib/data-aws-eks-cluster";
import { DataAwsEksClusters } from "@cdktf/provider-aws/lib/data-aws-eks-clusters";
import { DataAwsEksNodeGroup } from "@cdktf/provider-aws/lib/data-aws-eks-node-group";
import { DataAwsEksNodeGroups } from "@cdktf/provider-aws/lib/data-aws-eks-node-groups";
import { Construct } from "constructs";
import { hcl } from "../../../terraform/expressions";
import { EACH_KEY, forEach } from "../../../terraform/meta-arguments";

/** Reads the live state of an EKS cluster that may not exist yet. It depends on no resource, so a plan reads it. */
export class DeployedCluster extends Construct {
  private readonly cluster: DataAwsEksCluster;
  private readonly groups: DataAwsEksNodeGroups;

  constructor(
    scope: Construct,
    id: string,
    private readonly clusterName: string,
  ) {
    super(scope, id);
    const found = hcl`setintersection(${new DataAwsEksClusters(this, "names")}.names, [${clusterName}])`;
    this.cluster = forEach(new DataAwsEksCluster(this, "Resource", { name: EACH_KEY }), found);
    this.groups = forEach(new DataAwsEksNodeGroups(this, "groups", { clusterName: EACH_KEY }), found);
  }

  /** An expression for whether the cluster exists in EKS. */
  get exists(): string {
    return hcl`(length(${this.cluster}) > 0)`;
  }

  /** Returns an expression for the cluster's Kubernetes version, or for `otherwise` if there is no cluster. */
  version(otherwise: string): string {
    return hcl`try(${this.cluster}[${this.clusterName}].version, ${otherwise})`;
  }

  /** Returns an expression for a node group's current desired size, or for 0 if there is no such group. */
  groupSize(scope: Construct, name: string): string {
    const { clusterName } = this;
    const group = forEach(
      new DataAwsEksNodeGroup(scope, "deployed", { clusterName, nodeGroupName: EACH_KEY }),
      hcl`toset([for name in try(${this.groups}[${clusterName}].names, []) : name if name == ${name}])`,
    );
    return hcl`try(${group}[${name}].scaling_config[0].desired_size, 0)`;
  }
}
