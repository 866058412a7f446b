# EKS in an account with a company's rules.
extends      = ["common/account.tfvars"]
platform     = "eks"
cluster_name = "company-eks"
environment  = "company"

kubernetes_version  = "1.36"
autoscaler          = "cluster-autoscaler"
enable_event_queues = true

worker_pools = {
  general = { instance_types = ["m6i.large"], min_size = 1, max_size = 4 }
}

security_group_rules = {
  vpn  = { group = "control-plane", port = 443, cidrs = ["192.168.8.0/24"] }
  ping = { group = "worker", protocol = "icmp", cidrs = ["10.20.0.0/16"] }
}
