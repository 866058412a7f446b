import { ownershipTagKey, type Tags } from "../../core/aws/tags";

/**
 * Who made a resource. The cluster's own tags do not tell: the nodes' security groups and EKS's carry the ownership tag,
 * and Karpenter's instances carry `Cluster`. So each test asks for a mark that only the controller itself leaves.
 */

const isOwned = (tags: Tags, cluster: string): boolean => tags[ownershipTagKey(cluster)] === "owned";

/** People put the cluster tag alone on target groups of their own, to let the controller register targets. */
function byLoadBalancerController(tags: Tags, cluster: string): boolean {
  const mark = /^((service|ingress|elbv2)\.k8s\.aws|gateway\.k8s\.aws\.[an]lb)\/resource$/;
  return tags["elbv2.k8s.aws/cluster"] === cluster && Object.keys(tags).some((key) => mark.test(key));
}

/** For load balancers of every kind, and target groups. */
export function isControllersLoadBalancer(tags: Tags, cluster: string): boolean {
  return byLoadBalancerController(tags, cluster) || (isOwned(tags, cluster) && "kubernetes.io/service-name" in tags);
}

/** The cloud controller's groups have no tag of their own, but a description that cannot be edited. */
export function isControllersGroup(tags: Tags, description: string, cluster: string): boolean {
  const isCloudControllers =
    description.startsWith("Security group for Kubernetes ELB ") ||
    description === "[k8s] Managed SecurityGroup for LoadBalancer";
  return byLoadBalancerController(tags, cluster) || (isOwned(tags, cluster) && isCloudControllers);
}

/** Controllers add rules for their load balancers to the node's group that has this tag. */
export function isNodeSecurityGroup(tags: Tags, cluster: string): boolean {
  return ownershipTagKey(cluster) in tags;
}

/** For instances and launch templates. */
export function isKarpenters(tags: Tags, cluster: string): boolean {
  return isOwned(tags, cluster) && "karpenter.sh/nodepool" in tags;
}

/**
 * Whether an instance or a launch template is for a node that goes when the cluster is destroyed, as Karpenter's may not.
 * The ownership tags also reveal a cluster that another tool made under the same name.
 */
export function isClustersOwnNode(tags: Tags, cluster: string): boolean {
  const isNode =
    (tags.Cluster === cluster && "NodeType" in tags) || tags.KubernetesCluster === cluster || isOwned(tags, cluster);
  return isNode && !Object.keys(tags).some((key) => /^karpenter\.(sh|k8s\.aws)\//.test(key));
}

export function isCsiVolume(tags: Tags, cluster: string): boolean {
  return "CSIVolumeName" in tags && (isOwned(tags, cluster) || tags.Cluster === cluster);
}

/** The name of another cluster that has tagged it too. */
export function otherCluster(tags: Tags, cluster: string): string | undefined {
  const prefix = ownershipTagKey("");
  const named = Object.keys(tags).flatMap((key) => (key.startsWith(prefix) ? key.slice(prefix.length) : []));
  return [...named, tags["elbv2.k8s.aws/cluster"]].find((name) => name !== undefined && name !== cluster);
}

/** The Service, Ingress, node pool or claim that it was made for. */
export function purposeOf(tags: Tags): string | undefined {
  const claim = ["namespace", "name"].flatMap((part) => tags[`kubernetes.io/created-for/pvc/${part}`] ?? []).join("/");
  const key = Object.keys(tags).find((key) => /\.k8s\.aws(\.[an]lb)?\/stack$/.test(key));
  return (
    (key && tags[key]) ?? tags["kubernetes.io/service-name"] ?? tags["karpenter.sh/nodepool"] ?? (claim || undefined)
  );
}
