import { words } from "../../core/collections";
import type { Statement } from "../../modules/aws/policies/document";
import { describes, launches } from "./ec2";
import {
  allow,
  getsOurTag,
  inRegion,
  regionalArn,
  serviceLinkedRoles,
  type Needs,
  type NeedsByType,
  type Scope,
} from "./scope";

const PARTS = words("access-entry addon identityproviderconfig nodegroup podidentityassociation");

/** The ARN of each part of a cluster begins with the cluster's name. */
function onCluster(scope: Scope, names: string): Statement {
  const { clusterName } = scope;
  const resources = [`cluster/${clusterName}`, ...PARTS.map((part) => `${part}/${clusterName}/*`)];
  return allow(
    "eks",
    names,
    resources.map((resource) => regionalArn(scope, "eks", resource)),
  );
}

const part =
  (names: string): Needs =>
  (scope) => [onCluster(scope, names)];
const lookup =
  (names: string): Needs =>
  (scope) => [inRegion(scope, "eks", names)];

const POD_IDENTITY = `CreatePodIdentityAssociation DeletePodIdentityAssociation DescribePodIdentityAssociation
  UpdatePodIdentityAssociation`;

export const EKS_NEEDS: NeedsByType = {
  aws_eks_cluster: (scope) => [
    allow("eks", "CreateCluster", "*", getsOurTag(scope)),
    onCluster(
      scope,
      "DeleteCluster DescribeCluster DescribeUpdate TagResource UntagResource UpdateClusterConfig UpdateClusterVersion",
    ),
    ...serviceLinkedRoles(scope, "eks"),
    // EKS takes no condition on the grant with which it encrypts the secrets.
    ...(scope.kmsKeyArn ? [allow("kms", "CreateGrant DescribeKey", scope.kmsKeyArn)] : []),
  ],
  aws_eks_node_group: (scope) => [
    onCluster(scope, "CreateNodegroup DeleteNodegroup DescribeNodegroup UpdateNodegroupConfig UpdateNodegroupVersion"),
    describes(scope, "Subnets"),
    ...launches(scope),
    ...serviceLinkedRoles(scope, "eks-nodegroup"),
  ],
  aws_eks_addon: part(`CreateAddon DeleteAddon DescribeAddon UpdateAddon ${POD_IDENTITY}`),
  aws_eks_access_entry: part("CreateAccessEntry DeleteAccessEntry DescribeAccessEntry UpdateAccessEntry"),
  aws_eks_access_policy_association: part(
    "AssociateAccessPolicy DisassociateAccessPolicy ListAssociatedAccessPolicies",
  ),
  aws_eks_pod_identity_association: part(POD_IDENTITY),
  aws_eks_identity_provider_config: part(
    "AssociateIdentityProviderConfig DescribeIdentityProviderConfig DisassociateIdentityProviderConfig",
  ),
};

export const EKS_LOOKUPS: NeedsByType = {
  aws_eks_addon_version: lookup("DescribeAddonVersions"),
  aws_eks_cluster: part("DescribeCluster"),
  aws_eks_cluster_versions: lookup("DescribeClusterVersions"),
  aws_eks_clusters: lookup("ListClusters"),
  aws_eks_node_group: part("DescribeNodegroup"),
  aws_eks_node_groups: part("ListNodegroups"),
  aws_acm_certificate: (scope) => [
    inRegion(scope, "acm", "DescribeCertificate GetCertificate ListCertificates ListTagsForCertificate"),
  ],
};
