import { EksPodIdentityAssociation } from "@cdktf/provider-aws/lib/eks-pod-identity-association";
import type { Construct } from "constructs";
import { checkProps } from "../../../terraform/props";
import { serviceTags } from "../identity";
import { actions, type Statement } from "../policies/document";
import type { Role } from "../role";
import { accountId, type WorkloadIdentity } from "../service-account-role";
import type { EksCluster } from "./cluster";

export const POD_IDENTITY_TRUST: Statement = {
  Action: actions("sts", "AssumeRole TagSession"),
  Principal: { Service: "pods.eks.amazonaws.com" },
};

/** Gives service accounts their roles through EKS Pod Identity. */
export class EksPodIdentity implements WorkloadIdentity {
  constructor(private readonly cluster: EksCluster) {}

  get home(): Construct {
    return this.cluster;
  }

  /** EKS tags each session with these keys. Without them, any cluster of the account could be given the role. */
  trust(namespace: string, serviceAccount: string): Statement {
    const StringEquals = {
      "aws:RequestTag/eks-cluster-arn": this.cluster.resource.arn,
      "aws:RequestTag/kubernetes-namespace": namespace,
      "aws:RequestTag/kubernetes-service-account": serviceAccount,
    };
    return { ...POD_IDENTITY_TRUST, Condition: { StringEquals } };
  }

  bind(role: Role, namespace: string, serviceAccount: string): EksPodIdentityAssociation {
    const earlier = role.node.children.filter((child) => child instanceof EksPodIdentityAssociation);
    const same = earlier.find(
      (each) => each.namespaceInput === namespace && each.serviceAccountInput === serviceAccount,
    );
    if (same) return same;
    // The first association has a fixed address, and each further one has its account's name in its own.
    if (earlier.length > 0) checkProps(role, { namespace, serviceAccount }, [], ["namespace", "serviceAccount"]);
    const id = earlier.length > 0 ? `association_${accountId(`${namespace}/${serviceAccount}`)}` : "association";
    return new EksPodIdentityAssociation(role, id, {
      clusterName: this.cluster.resource.name,
      namespace,
      serviceAccount,
      roleArn: role.resource.arn,
      tags: serviceTags(this.cluster.props),
    });
  }
}
