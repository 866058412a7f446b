import { EksPodIdentityAssociation } from "@cdktf/provider-aws/lib/eks-pod-identity-association";
import { serviceTags } from "../identity";
import { actions, type Statement } from "../policies/document";
import type { Role } from "../role";
import type { WorkloadIdentity } from "../service-account-role";
import type { EksCluster } from "./cluster";

export const POD_IDENTITY_TRUST: Statement = {
  Action: actions("sts", "AssumeRole TagSession"),
  Principal: { Service: "pods.eks.amazonaws.com" },
};

/** Gives service accounts their roles through EKS Pod Identity. */
export class EksPodIdentity implements WorkloadIdentity {
  constructor(private readonly cluster: EksCluster) {}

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
    return new EksPodIdentityAssociation(role, "association", {
      clusterName: this.cluster.resource.name,
      namespace,
      serviceAccount,
      roleArn: role.resource.arn,
      tags: serviceTags(this.cluster.props),
    });
  }
}
