/** The least that `platform = "eks"` needs, with nothing to warn about. */
export const EKS = {
  platform: "eks",
  cluster_name: "test",
  environment: "dev",
  region: "eu-west-1",
  availability_zones: ["eu-west-1a", "eu-west-1b"],
  kubernetes_version: "1.34",
  allowed_admin_cidrs: ["192.168.7.0/24"],
  backend: { s3: { bucket: "state" } },
};

/** A pool that both autoscalers accept. */
export const EITHER_POOL = { instance_types: ["m6i.large"], min_size: 0, max_size: 3 };

export const KARPENTER_POOL = { instance_categories: ["m"], limits: { cpu: 10 } };
