# Talos on AWS in a VPC that someone else owns, with fixed workers, KubeSpan and the user's patches.
cluster_name = "existing-vpc"
environment  = "existing-vpc"
backend      = { s3 = { bucket = "state" } }

region              = "eu-west-1"
availability_zones  = ["eu-west-1a", "eu-west-1b"]
allowed_admin_cidrs = ["192.168.7.0/24"]
kubernetes_version  = "1.34.1"
talos_version       = "v1.12.11"
enable_kubespan     = true

existing_vpc = {
  vpc_id             = "vpc-0a1b2c3d4e5f60718"
  private_subnet_ids = ["subnet-0a1b2c3d4e5f60711", "subnet-0a1b2c3d4e5f60712"]
  public_subnet_ids  = ["subnet-0a1b2c3d4e5f60721", "subnet-0a1b2c3d4e5f60722"]
}

worker_count   = 2
config_patches = [{ machine = { sysctls = { "vm.max_map_count" = "262144" } } }]
