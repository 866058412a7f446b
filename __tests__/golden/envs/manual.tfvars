# Talos on AWS whose configs are made by talhelper.
cluster_name = "manual"
environment  = "manual"
backend      = { s3 = { bucket = "state" } }

region              = "eu-west-1"
availability_zones  = ["eu-west-1a", "eu-west-1b"]
allowed_admin_cidrs = ["192.168.7.0/24"]
kubernetes_version  = "1.34.1"
talos_version       = "v1.12.11"
talos_management    = "manual"

worker_count = 1
worker_pools = {
  general = { instance_types = ["t3.xlarge"], min_size = 1, max_size = 5 }
  tainted = { instance_types = ["m7g.large"], min_size = 2, max_size = 2, taints = ["team=data:NoSchedule"] }
}
