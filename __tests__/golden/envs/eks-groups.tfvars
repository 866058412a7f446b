# EKS with managed node groups under Cluster Autoscaler.
platform     = "eks"
cluster_name = "eks-groups"
environment  = "eks-groups"
backend      = { s3 = { bucket = "state" } }

region              = "eu-west-1"
availability_zones  = ["eu-west-1a", "eu-west-1b"]
allowed_admin_cidrs = ["192.168.7.0/24"]
kubernetes_version  = "1.34.1"
autoscaler          = "cluster-autoscaler"

worker_pools = {
  general = { instance_types = ["m6i.large"], min_size = 1, max_size = 20, scale_up_at = { memory_percent = 70 } }
  gpu     = { instance_types = ["g5.xlarge"], min_size = 0, max_size = 2, spot = true }
}
