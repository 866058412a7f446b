/** The smallest clusters that can have pools. */

const ON_AWS = {
  cluster_name: "small",
  environment: "small",
  region: "eu-west-1",
  single_nat_gateway: true,
  allowed_admin_cidrs: ["203.0.113.10/32"],
  enable_lb_controller: false,
};

export const SMALL_TALOS = {
  ...ON_AWS,
  availability_zones: ["eu-west-1a"],
  talos_version: "v1.12.11",
  kubernetes_version: "1.34.1",
  control_plane_count: 1,
  worker_count: 0,
};

export const SMALL_EKS = {
  ...ON_AWS,
  platform: "eks",
  availability_zones: ["eu-west-1a", "eu-west-1b"],
  kubernetes_version: "1.34",
  system_nodes: { instance_types: ["m6i.large"], min_size: 1, max_size: 1 },
};

export const SMALL_METAL = {
  platform: "metal",
  cluster_name: "small",
  environment: "small",
  talos_version: "v1.12.11",
  kubernetes_version: "1.34.1",
  gateway: "192.168.30.1",
  nodes: {
    "cp-01": {
      role: "control-plane",
      address: "192.168.30.31/24",
      mac_addresses: ["02:00:00:00:31:01"],
      install_disk: "/dev/sda",
    },
  },
};
