# Talos on AWS in an account with a company's rules.
extends      = ["common/account.tfvars"]
cluster_name = "company-talos"
environment  = "company"

talos_version    = "v1.13.9"
autoscaler       = "karpenter"
event_queue_name = "company-talos-events"
enable_storage   = true
etcd_backup      = {}

nodes = {
  cp-01 = { role = "control-plane" }
  db-01 = { role = "worker", schedule_tag = "always-on", data_volume_size = 20 }
}
worker_pools = {
  general = { instance_types = ["m6i.large"], max_size = 4 }
}

security_group_rules = {
  vpn     = { group = "load-balancer", port = 6443, cidrs = ["192.168.8.0/24"] }
  metrics = { group = "control-plane", port = 9100, last_port = 9101, cidrs = ["10.20.0.0/16"] }
  ping    = { group = "worker", protocol = "icmp", cidrs = ["10.20.0.0/16", "10.21.0.0/16"] }
}
