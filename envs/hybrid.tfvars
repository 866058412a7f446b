# Talos on Proxmox VE, with pools of workers in AWS for what does not fit. They join over KubeSpan.
# The API token comes from TF_VAR_proxmox_api_token.
platform     = "proxmox"
cluster_name = "demo-hybrid"
environment  = "demo"

talos_version      = "v1.13.9"
kubernetes_version = "1.34.1"
enable_kubespan    = true

proxmox_endpoint = "https://pve.example.com:8006"
proxmox_node     = "pve"

gateway = "192.168.40.1"
vip     = "192.168.40.30"

nodes = {
  cp-01 = { role = "control-plane", vm_id = 701, address = "192.168.40.31/24" }
  cp-02 = { role = "control-plane", vm_id = 702, address = "192.168.40.32/24" }
  cp-03 = { role = "control-plane", vm_id = 703, address = "192.168.40.33/24" }
  wn-01 = { role = "worker", vm_id = 704, address = "192.168.40.34/24" }
}

region             = "eu-west-1"
availability_zones = ["eu-west-1a", "eu-west-1b"]
vpc_cidr           = "10.40.0.0/16" # clear of your own networks

worker_pools = {
  overflow = {
    instance_types = ["m6i.xlarge"]
    min_size       = 0
    max_size       = 5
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
