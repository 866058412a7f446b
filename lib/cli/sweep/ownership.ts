import { LOAD_BALANCER_CONTROLLER_TAG } from "../../modules/aws/policies/load-balancer-controller";
import { ownershipTagKey, type Tags } from "../../modules/aws/rules/tags";

/**
 * The cluster's tags do not show who created a resource: the nodes' and EKS's security groups have this ownership tag,
 * and Karpenter's instances have `Cluster`. So each test below also requires a mark that only the controller sets.
 */
const isOwned = (tags: Tags, cluster: string): boolean => tags[ownershipTagKey(cluster)] === "owned";

/** The cluster tag is not enough, because users add it to their own target groups to have targets registered. */
function byLoadBalancerController(tags: Tags, cluster: string): boolean {
  const mark = /^((service|ingress|elbv2)\.k8s\.aws|gateway\.k8s\.aws\.[an]lb)\/resource$/;
  return tags[LOAD_BALANCER_CONTROLLER_TAG] === cluster && Object.keys(tags).some((key) => mark.test(key));
}

/** Returns whether a controller of the cluster created a load balancer of any type, or a target group. */
export function isControllersLoadBalancer(tags: Tags, cluster: string): boolean {
  return byLoadBalancerController(tags, cluster) || (isOwned(tags, cluster) && "kubernetes.io/service-name" in tags);
}

/**
 * Returns whether a controller created a security group. The cloud controller's groups have no tag of their own, so
 * they are recognized by their description, which cannot be edited.
 */
export function isControllersGroup(tags: Tags, description: string, cluster: string): boolean {
  const isCloudControllers =
    description.startsWith("Security group for Kubernetes ELB ") ||
    description === "[k8s] Managed SecurityGroup for LoadBalancer";
  return byLoadBalancerController(tags, cluster) || (isOwned(tags, cluster) && isCloudControllers);
}

/** Returns whether a security group belongs to the nodes. Controllers add rules for load balancers to such groups. */
export function isNodeSecurityGroup(tags: Tags, cluster: string): boolean {
  return ownershipTagKey(cluster) in tags;
}

/** Returns whether the cluster's Karpenter created an instance or a launch template. */
export function isKarpenters(tags: Tags, cluster: string): boolean {
  return isOwned(tags, cluster) && "karpenter.sh/nodepool" in tags;
}

/**
 * Returns whether an instance or a launch template belongs to a node that is destroyed with the cluster, which
 * Karpenter's nodes may not be. The ownership tags also reveal a cluster of the same name that another tool created.
 */
export function isClustersOwnNode(tags: Tags, cluster: string): boolean {
  const isNode =
    (tags.Cluster === cluster && "NodeType" in tags) || tags.KubernetesCluster === cluster || isOwned(tags, cluster);
  return isNode && !Object.keys(tags).some((key) => /^karpenter\.(sh|k8s\.aws)\//.test(key));
}

export function isCsiVolume(tags: Tags, cluster: string): boolean {
  return "CSIVolumeName" in tags && (isOwned(tags, cluster) || tags.Cluster === cluster);
}

/** Returns the name of another cluster that has also tagged the resource, if there is one. */
export function otherCluster(tags: Tags, cluster: string): string | undefined {
  const prefix = ownershipTagKey("");
  const named = Object.keys(tags).flatMap((key) => (key.startsWith(prefix) ? key.slice(prefix.length) : []));
  return [...named, tags[LOAD_BALANCER_CONTROLLER_TAG]].find((name) => name !== undefined && name !== cluster);
}

/** Returns the Service, Ingress, node pool or volume claim that the resource was created for. */
export function purposeOf(tags: Tags): string | undefined {
  const claim = ["namespace", "name"].flatMap((part) => tags[`kubernetes.io/created-for/pvc/${part}`] ?? []).join("/");
  const key = Object.keys(tags).find((key) => /\.k8s\.aws(\.[an]lb)?\/stack$/.test(key));
  return (
    (key && tags[key]) ?? tags["kubernetes.io/service-name"] ?? tags["karpenter.sh/nodepool"] ?? (claim || undefined)
  );
}
