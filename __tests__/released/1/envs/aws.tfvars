# Highly available Talos on AWS. Workers come from Auto Scaling groups.
cluster_name = "demo-aws"
environment  = "demo"

region             = "eu-west-1"
availability_zones = ["eu-west-1a", "eu-west-1b", "eu-west-1c"]

talos_version      = "v1.12.11"
kubernetes_version = "1.34.1"

# Who may reach the Kubernetes and Talos APIs. Include the machine that deploys.
allowed_admin_cidrs = ["203.0.113.10/32"]

worker_count = 0 # no fixed workers
worker_pools = {
  general = {
    instance_types = ["t3.xlarge"]
    min_size       = 1
    max_size       = 5
    scale_up_at    = { memory_percent = 70 } # grow before pods have to wait
  }
  batch = {
    instance_types = ["m6i.xlarge", "m6a.xlarge", "m5.xlarge"]
    spot           = true
    min_size       = 0
    max_size       = 20
    labels         = { workload = "batch" }
    taints         = ["workload=batch:NoSchedule"]
  }
}
