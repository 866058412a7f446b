# Talos on AWS under Karpenter, with one control plane.
cluster_name = "talos-karpenter"
environment  = "talos-karpenter"
backend      = { s3 = { bucket = "state" } }

region              = "eu-west-1"
availability_zones  = ["eu-west-1a", "eu-west-1b"]
allowed_admin_cidrs = ["192.168.7.0/24"]
kubernetes_version  = "1.34.1"
talos_version       = "v1.13.0"
autoscaler          = "karpenter"
enable_ssm          = true

control_plane_count = 1
worker_count        = 0
worker_pools = {
  any     = { instance_categories = ["c", "m"], spot = true, limits = { cpu = 64 } }
  counted = { instance_types = ["m6i.large"], max_size = 4, scale_up_at = { cpu_percent = 80 } }
  gpu = {
    instance_types   = ["g5.xlarge"]
    limits           = { cpu = 16, gpu = 4 }
    talos_extensions = ["siderolabs/nvidia-open-gpu-kernel-modules-production", "siderolabs/nvidia-container-toolkit-production"]
  }
}
