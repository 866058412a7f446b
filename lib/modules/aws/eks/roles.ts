import { EksAccessEntry } from "@cdktf/provider-aws/lib/eks-access-entry";
import type { EksPodIdentityAssociation } from "@cdktf/provider-aws/lib/eks-pod-identity-association";
import type { Construct } from "constructs";
import { serviceTags } from "../identity";
import { EC2_TRUST, Role } from "../role";
import type { EksCluster } from "./cluster";
import { EksPodIdentity, POD_IDENTITY_TRUST } from "./pod-identity";

export interface EksRoleProps {
  readonly cluster: EksCluster;
  /** The role is called `<cluster>-<name>`. */
  readonly name: string;
}

export interface EksNodeRoleProps extends EksRoleProps {
  /** Whether to attach the Systems Manager instance policy. @default false */
  readonly ssm?: boolean;
}

/** The role of an EKS cluster's nodes. */
export class EksNodeRole extends Role {
  private readonly cluster: EksCluster;
  private entry?: EksAccessEntry;

  constructor(scope: Construct, id: string, { cluster, name, ssm }: EksNodeRoleProps) {
    super(scope, id, { ...cluster.props, name, trust: EC2_TRUST, home: cluster });
    this.cluster = cluster;
    for (const policy of ["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryPullOnly"]) {
      this.grantManaged(policy);
    }
    if (ssm) this.grantManaged("AmazonSSMManagedInstanceCore");
  }

  /** Lets instances with this role join. Do not call it for a managed group, whose access entry EKS creates itself. */
  admit(): EksAccessEntry {
    return (this.entry ??= new EksAccessEntry(this, "entry", {
      clusterName: this.cluster.resource.name,
      principalArn: this.resource.arn,
      type: "EC2_LINUX",
      tags: serviceTags(this.cluster.props),
    }));
  }
}

/** A role that pods assume through EKS Pod Identity. */
export class PodRole extends Role {
  private readonly cluster: EksCluster;

  constructor(scope: Construct, id: string, { cluster, name }: EksRoleProps) {
    super(scope, id, { ...cluster.props, name, trust: POD_IDENTITY_TRUST, home: cluster });
    this.cluster = cluster;
  }

  /** Gives the role to a service account's pods. Only pods that start afterwards get it. A role may have several. */
  associate(serviceAccount: string, namespace = "kube-system"): EksPodIdentityAssociation {
    return new EksPodIdentity(this.cluster).bind(this, namespace, serviceAccount);
  }
}
