import * as ownership from "../../../lib/cli/sweep/ownership";

const owned = { "kubernetes.io/cluster/shop": "owned" };
const controller = { "elbv2.k8s.aws/cluster": "shop" };

test.each([
  [{ ...controller, "ingress.k8s.aws/resource": "LoadBalancer" }, true],
  [{ ...controller, "gateway.k8s.aws.alb/resource": "LoadBalancer" }, true],
  [{ ...owned, "kubernetes.io/service-name": "a/b" }, true],
  [{ "kubernetes.io/cluster/shop": "shared", "kubernetes.io/service-name": "a/b" }, false],
  [{ "elbv2.k8s.aws/cluster": "Shop", "service.k8s.aws/resource": "LoadBalancer" }, false],
  [{ ...owned, ...controller, Cluster: "shop" }, false],
])("a load balancer tagged %j is a controller's: %s", (tags, expected) => {
  expect(ownership.isControllersLoadBalancer(tags, "shop")).toBe(expected);
});

test.each([
  ["Security group for Kubernetes ELB a1 (a/b)", true],
  ["[k8s] Managed SecurityGroup for LoadBalancer", true],
  ["Workers", false],
])("a security group of the cluster described as %j is a controller's: %s", (description, expected) => {
  expect(ownership.isControllersGroup(owned, description, "shop")).toBe(expected);
  expect(ownership.isControllersGroup(owned, description, "sho")).toBe(false);
});

test("a volume is named after its claim", () => {
  const tags = { "kubernetes.io/created-for/pvc/namespace": "db", "kubernetes.io/created-for/pvc/name": "data-0" };
  expect(ownership.purposeOf(tags)).toBe("db/data-0");
});

test.each([
  [{ Cluster: "shop", NodeType: "worker" }, true],
  [{ KubernetesCluster: "shop" }, true],
  [owned, true],
  [{ Cluster: "shop" }, false],
  [{ Cluster: "shop-2", NodeType: "control-plane" }, false],
  [{ ...owned, Cluster: "shop", NodeType: "worker", "karpenter.sh/nodepool": "batch" }, false],
  [{ ...owned, Cluster: "shop", NodeType: "worker", "karpenter.k8s.aws/cluster": "shop" }, false],
])("a machine tagged %j shows that the cluster lives: %s", (tags, expected) => {
  expect(ownership.isClustersOwnNode(tags, "shop")).toBe(expected);
});
