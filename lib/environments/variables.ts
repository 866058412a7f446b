// Made by `npm run generate` from the variables' schemas. Edit those.

/** The variables of every platform. */
export interface CommonVariables {
  /** Names the cluster, and begins the name of what is made for it. */
  readonly cluster_name: string;
  /** Tags resources and, on AWS, names the event queues. */
  readonly environment: string;
  /** The `Project` tag. Defaults to the environment. */
  readonly project?: string;
  /** Further tags. */
  readonly tags?: Readonly<Record<string, string>>;
  /** Fails any plan that would destroy or replace a node, a data volume, a pool, a queue or the cluster's secrets. @default true */
  readonly enable_deletion_protection?: boolean;
  /** Sets the flags with which EC2, the API load balancer, EKS and Proxmox refuse a deletion from outside Terraform too. `false` lifts them. */
  readonly enable_termination_protection?: boolean;
  /** Nodes (`wn-01`) and data volumes (`wn-01/data`) that are no longer declared and may be destroyed. */
  readonly remove_nodes?: ReadonlyArray<string>;
  /** Declared nodes and data volumes that may be replaced. */
  readonly rebuild_nodes?: ReadonlyArray<string>;
  /** One key that names a Terraform backend, with its settings. Defaults to local state. */
  readonly backend?: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
  /** Values that look like secrets and are not, each named as its refusal names it. */
  readonly not_secrets?: ReadonlyArray<string>;
  /** Your own Helm charts, by release name. They are installed after the add-ons. */
  readonly charts?: Readonly<Record<string, {
    /** An `https://` repository, or the `oci://` address that holds the chart. */
    readonly repository: string;
    /** The chart's name. Defaults to the release's. */
    readonly chart?: string;
    /** An exact version. */
    readonly version: string;
    /** Created if it is missing, and never deleted. Defaults to the release's name. */
    readonly namespace?: string;
    /** The Pod Security level that the namespace enforces. */
    readonly pod_security?: "privileged" | "baseline" | "restricted";
    /** Helm values, as a map or YAML text. */
    readonly values?: Readonly<Record<string, unknown>> | string;
    /** Values such as `auth.password`, each read from `TF_VAR_chart_<release>_<path>`. */
    readonly secret_values?: ReadonlyArray<string>;
    /** Secrets to create, with their keys. Each key is read from `TF_VAR_chart_<release>_<secret>_<key>`. */
    readonly secrets?: Readonly<Record<string, ReadonlyArray<string>>>;
    /** The charts and manifests to install first. */
    readonly depends_on?: ReadonlyArray<string>;
    /** `false` keeps the deploy from waiting for the chart's pods. */
    readonly wait?: boolean;
    /** How long the deploy waits. Defaults to 600. */
    readonly timeout_seconds?: number;
  }>>;
  /** Your own Kubernetes objects, in named groups. */
  readonly manifests?: Readonly<Record<string, {
    /** The objects, as YAML documents or a list of maps. */
    readonly content: string | ReadonlyArray<Readonly<Record<string, unknown>>>;
    /** For the objects that name none. Created if it is missing. */
    readonly namespace?: string;
    /** The charts and manifests to install first. Defaults to every chart that does not wait for this one. */
    readonly depends_on?: ReadonlyArray<string>;
  } | string | ReadonlyArray<Readonly<Record<string, unknown>>>>>;
  /** Installs metrics-server, for `kubectl top` and autoscaling pods. @default false */
  readonly enable_metrics_server?: boolean;
  /** Lets people sign in with an OpenID Connect provider. */
  readonly oidc?: {
    /** The provider's `https://` address, exactly as in its tokens. */
    readonly issuer_url: string;
    /** A public client, which has no secret. */
    readonly client_id: string;
    /** The claim that names a user. Defaults to `email`. */
    readonly username_claim?: string;
    /** The claim that lists a user's groups. Defaults to `groups`. */
    readonly groups_claim?: string;
    /** The groups whose members administer the cluster. */
    readonly admin_groups?: ReadonlyArray<string>;
    /** The scopes to ask for besides `openid`. Defaults to `["email"]`. */
    readonly scopes?: ReadonlyArray<string>;
  };
  /** A profile of the AWS CLI. Defaults to the usual credential chain. */
  readonly aws_profile?: string;
  /** Terraform refuses to run against any other account. */
  readonly aws_account_id?: string;
  /** The VPC's range, from /16 to /23. Defaults to `10.0.0.0/16`. */
  readonly vpc_cidr?: string;
  /** A role that the provider, an S3 backend and the commands assume. */
  readonly assume_role_arn?: string;
  /** The ARN of the policy that limits every role and user. */
  readonly permissions_boundary?: string;
  /** The key of every volume, queue, bucket and log group. Defaults to AWS's own keys. */
  readonly kms_key_arn?: string;
  /** The services that get a VPC endpoint, such as `s3`, which is a free gateway, or `ecr.api`. */
  readonly vpc_endpoints?: ReadonlyArray<string>;
  /** Records the VPC's connections in CloudWatch Logs. Defaults to off. */
  readonly enable_flow_logs?: boolean;
  /** Further inbound rules, by name. */
  readonly security_group_rules?: Readonly<Record<string, {
    /** The security group. On EKS, `control-plane` is the private endpoint. */
    readonly group: "control-plane" | "worker" | "load-balancer";
    /** The protocol. @default "tcp" */
    readonly protocol?: "tcp" | "udp" | "icmp" | "all";
    /** The port, or the first of a range. TCP and UDP need it. */
    readonly port?: number;
    /** The last port of a range. */
    readonly last_port?: number;
    /** The ranges to admit. */
    readonly cidrs?: ReadonlyArray<string>;
    /** The security groups to admit. */
    readonly security_group_ids?: ReadonlyArray<string>;
    /** The managed prefix lists to admit. */
    readonly prefix_list_ids?: ReadonlyArray<string>;
  }>>;
  /** Creates a queue for your own use, with one for its dead letters. Defaults to on only for Talos on AWS. */
  readonly enable_event_queues?: boolean;
  /** That queue's name. Defaults to `<environment>-events`. */
  readonly event_queue_name?: string;
  /** Pools that may be destroyed with all their nodes: dropped, renamed, replaced or given to the other autoscaler. */
  readonly remove_pools?: ReadonlyArray<string>;
}

/** The variables for `platform = "eks"`. */
export interface EksVariables extends CommonVariables {
  /** Where the cluster runs. */
  readonly platform: "eks";
  /** The AWS region. */
  readonly region: string;
  /** Zones of the region, in any order. */
  readonly availability_zones: ReadonlyArray<string>;
  /** Who may reach the cluster's APIs. Include the machine that deploys. Empty means nobody. */
  readonly allowed_admin_cidrs?: ReadonlyArray<string>;
  /** One NAT gateway for all zones instead of one in each. @default false */
  readonly single_nat_gateway?: boolean;
  /** A VPC to use instead of making one. Nothing in it is changed. */
  readonly existing_vpc?: {
    /** The VPC. */
    readonly vpc_id: string;
    /** One subnet in each zone, with a route to the internet. */
    readonly private_subnet_ids: ReadonlyArray<string>;
    /** One subnet in each zone, for a public load balancer. */
    readonly public_subnet_ids?: ReadonlyArray<string>;
    /** The ranges that nodes reach the internet from. Defaults to the addresses of the VPC's NAT gateways. */
    readonly egress_cidrs?: ReadonlyArray<string>;
  };
  /** Gives the node roles Systems Manager's instance policy. @default false */
  readonly enable_ssm?: boolean;
  /** How long CloudWatch keeps the control plane's logs and the flow logs; 0 is for ever. @default 90 */
  readonly log_retention_days?: number;
  /** Service accounts that get an IAM role of their own, keyed `namespace/name`. */
  readonly service_accounts?: Readonly<Record<string, {
    /** What the role may do. */
    readonly statements?: ReadonlyArray<{
      /** Defaults to `Allow`. */
      readonly effect?: "Allow" | "Deny";
      /** Such as `s3:GetObject`. */
      readonly actions: ReadonlyArray<string>;
      /** ARNs, or `*`. */
      readonly resources: ReadonlyArray<string>;
      /** As in a policy: the values of each key, by operator. */
      readonly conditions?: Readonly<Record<string, Readonly<Record<string, ReadonlyArray<string> | string>>>>;
    }>;
    /** Managed policies to attach. */
    readonly policy_arns?: ReadonlyArray<string>;
    /** `false` if a chart or you create the ServiceAccount itself. */
    readonly create?: boolean;
  }>>;
  /** Has no effect, as every EKS cluster has the StorageClass `gp3`. */
  readonly enable_storage?: boolean;
  /** Has no effect, as every EKS cluster can pull from ECR. */
  readonly enable_ecr?: boolean;
  /** As `1.36`, `v1.36` or `1.36.1`; EKS chooses the patch release. Raising it upgrades the cluster. */
  readonly kubernetes_version: string;
  /** The range of Service addresses. @default "172.20.0.0/16" */
  readonly service_cidr?: string;
  /** IAM roles and users that administer the cluster, besides the one that first deployed it. */
  readonly admin_role_arns?: ReadonlyArray<string>;
  /** The managed node group that runs the add-ons and controllers. */
  readonly system_nodes?: {
    /** Types of one size and architecture. @default ["t3.large"] */
    readonly instance_types?: ReadonlyArray<string>;
    /** The fewest nodes. @default 2 */
    readonly min_size?: number;
    /** The most nodes. Defaults to `min_size`. */
    readonly max_size?: number;
    /** In GiB. Defaults to the cluster's `root_volume_size`. */
    readonly root_volume_size?: number;
  };
  /** Each node's disk, in GiB. @default 50 */
  readonly root_volume_size?: number;
  /** Pools of workers that scale by themselves, by name. */
  readonly worker_pools?: Readonly<Record<string, {
    /** Types of one architecture. Cluster Autoscaler requires them, of one size, and prefers the first. */
    readonly instance_types?: ReadonlyArray<string>;
    /** The fewest nodes. Cluster Autoscaler requires it; Karpenter takes only 0. */
    readonly min_size?: number;
    /** The most nodes. Cluster Autoscaler requires it, and equal to `min_size` it fixes the pool's size. */
    readonly max_size?: number;
    /** Defaults to that of the types or families, or to `amd64`. Karpenter takes a list of both. */
    readonly architecture?: "amd64" | "arm64" | ReadonlyArray<"amd64" | "arm64">;
    /** Launches spot instances. @default false */
    readonly spot?: boolean;
    /** Node labels. */
    readonly labels?: Readonly<Record<string, string>>;
    /** Node taints, as `key=value:Effect` or `key:Effect`. */
    readonly taints?: ReadonlyArray<string>;
    /** Taints that a node starts with and a DaemonSet removes. The autoscaler waits for that. */
    readonly startup_taints?: ReadonlyArray<string>;
    /** Some of the cluster's zones. Defaults to all of them. */
    readonly availability_zones?: ReadonlyArray<string>;
    /** In GiB. Defaults to the cluster's `root_volume_size`. */
    readonly root_volume_size?: number;
    /** The most pods on a node. Defaults to 110 on Talos, and on EKS to what the type has addresses for. */
    readonly max_pods?: number;
    /** Grows the pool when pods request more than this share of it, before any has to wait. */
    readonly scale_up_at?: {
      /** From 30 to 95. */
      readonly memory_percent?: number;
      /** From 30 to 95. */
      readonly cpu_percent?: number;
    };
    /** Karpenter: instead of types, their families, such as `m7g`. */
    readonly instance_families?: ReadonlyArray<string>;
    /** Karpenter: instead of types, the letters before their generation, such as `m` for m5 and m7g. */
    readonly instance_categories?: ReadonlyArray<string>;
    /** Karpenter: the oldest generation of the categories. */
    readonly min_generation?: number;
    /** Karpenter: the vCPU counts that the families or categories may have. */
    readonly instance_cpus?: ReadonlyArray<number>;
    /** Karpenter: instead of `spot`. With both, it launches on demand only when it gets no spot instance. */
    readonly capacity_types?: ReadonlyArray<"on-demand" | "spot">;
    /** Karpenter: the most that the pool's nodes may have between them. */
    readonly limits?: {
      /** In vCPUs. */
      readonly cpu?: number;
      /** With a unit, as in `256Gi`. */
      readonly memory?: string;
      /** NVIDIA GPUs. */
      readonly gpu?: number;
    };
    /** Karpenter: which nodes may be removed to save money. Defaults to `WhenEmptyOrUnderutilized`. */
    readonly consolidation_policy?: "WhenEmptyOrUnderutilized" | "WhenEmpty";
    /** Karpenter: how long after its pods last changed a node may go, or `Never`. Defaults to `5m`. */
    readonly consolidate_after?: string;
    /** Karpenter: the age at which a node is replaced, or `Never`. Defaults to `720h`. */
    readonly expire_after?: string;
    /** Karpenter: how long a drain may take before the remaining pods are deleted. Defaults to `10m`. */
    readonly termination_grace_period?: string;
    /** Karpenter: a release of Amazon Linux 2023, as in `v20260801`. Defaults to `latest`. */
    readonly ami_version?: string;
  }>>;
  /** What scales the pools. @default "karpenter" */
  readonly autoscaler?: "cluster-autoscaler" | "karpenter";
  /** Installs the AWS load balancer controller. @default true */
  readonly enable_lb_controller?: boolean;
  /** Changes to the add-ons, by chart name: `cluster-autoscaler`, `karpenter-crd`, `karpenter`, `aws-load-balancer-controller`, `nvidia-device-plugin`, `cluster-proportional-autoscaler`, `vcluster-platform`, `metrics-server`. */
  readonly addons?: {
    readonly "cluster-autoscaler"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "karpenter-crd"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly karpenter?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "aws-load-balancer-controller"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "nvidia-device-plugin"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "cluster-proportional-autoscaler"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "vcluster-platform"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "metrics-server"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
  };
  /** Changes to the add-ons that EKS manages: `vpc-cni`, `eks-pod-identity-agent`, `kube-proxy`, `coredns`, `aws-ebs-csi-driver`. */
  readonly eks_addons?: {
    readonly "vpc-cni"?: {
      /** Defaults to EKS's choice when the cluster was created or last upgraded. */
      readonly version?: string;
      /** The add-on's configuration values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "eks-pod-identity-agent"?: {
      /** Defaults to EKS's choice when the cluster was created or last upgraded. */
      readonly version?: string;
      /** The add-on's configuration values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "kube-proxy"?: {
      /** Defaults to EKS's choice when the cluster was created or last upgraded. */
      readonly version?: string;
      /** The add-on's configuration values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly coredns?: {
      /** Defaults to EKS's choice when the cluster was created or last upgraded. */
      readonly version?: string;
      /** The add-on's configuration values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "aws-ebs-csi-driver"?: {
      /** Defaults to EKS's choice when the cluster was created or last upgraded. */
      readonly version?: string;
      /** The add-on's configuration values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
  };
  /** The volumes that the EBS driver may use: those tagged `ebs.csi.aws.com/cluster=true`, as its own are, or all in the account. Defaults to `tagged`, but a cluster that was deployed with `all` before this variable existed keeps it. */
  readonly ebs_csi_volumes?: "tagged" | "all";
  /** Installs vCluster Platform, whose tenants claim VMs of their own in Azure, AWS and GCP. */
  readonly auto_nodes?: {
    /** The DNS name at which people, tenants and nodes reach the platform. */
    readonly host: string;
    /** A certificate in ACM that covers `host`. Defaults to the newest issued one whose domain name is `host`. */
    readonly certificate_arn?: string;
    /** `false` deploys the platform alone, so that you can activate its licence. Defaults to `true`. */
    readonly activated?: boolean;
    /** The subscription in which `create_credentials` works. */
    readonly azure_subscription_id?: string;
    /** The places that VMs can come from, by name. */
    readonly providers?: Readonly<Record<string, {
      /** Where the VMs are made. */
      readonly cloud: "azure" | "aws" | "gcp";
      /** Azure: the location, as in `eastus`. */
      readonly location?: string;
      /** Azure: the resource group. It must exist, unless `create_credentials`. */
      readonly resource_group?: string;
      /** AWS and GCP: the region. */
      readonly region?: string;
      /** GCP: the project's id. */
      readonly project?: string;
      /** GCP: one zone of the region. Defaults to any. */
      readonly zone?: string;
      /** Each tenant's network. Defaults to `10.5.0.0/16` (Azure), `10.0.0.0/16` (AWS) or `10.10.0.0/16` (GCP). */
      readonly vpc_cidr?: string;
      /** The sizes of VM on offer, by the cloud's name for each. */
      readonly node_types: Readonly<Record<string, {
        /** In vCPUs. */
        readonly cpu: number;
        /** With a unit, as in `8Gi`. */
        readonly memory: string;
        /** NVIDIA GPUs. The type is then used only for pods that ask for one. */
        readonly gpu?: number;
        /** Relative to other types. Defaults to 10 per vCPU and 2 per GB. */
        readonly cost?: number;
        /** The most nodes of this type, over all tenants. */
        readonly max_nodes?: number;
        /** What a pool's `selectors` can ask for. They become node labels. */
        readonly properties?: Readonly<Record<string, string>>;
      }>>;
      /** Further values for the templates. */
      readonly properties?: Readonly<Record<string, string>>;
      /** The OpenTofu code that makes networks and VMs. */
      readonly templates?: {
        /** An https:// address. Defaults to the cloud's official templates. */
        readonly repository?: string;
        /** A repository of your own needs this, `commit` or `branch`. */
        readonly tag?: string;
        /** All 40 digits. */
        readonly commit?: string;
        /** The platform follows it, with no deploy. */
        readonly branch?: string;
        /** The folder that holds `node` and `environment`. Defaults to the root. */
        readonly path?: string;
        /** For a private repository. */
        readonly login?: {
          /** A Secret in the namespace `vcluster-platform`. */
          readonly secret: string;
          /** Its key that holds the login. */
          readonly key: string;
        };
      };
      /** An existing Secret in the namespace `vcluster-platform`, in place of `TF_VAR_` variables. */
      readonly credentials_secret?: string;
      /** Azure: makes the resource group, a custom role in it and a service principal. @default false */
      readonly create_credentials?: boolean;
    }>>;
    /** The virtual clusters, by name. */
    readonly tenants?: Readonly<Record<string, {
      /** The tenant's nodes, by pool. */
      readonly pools: Readonly<Record<string, {
        /** A key of `providers`. */
        readonly provider: string;
        /** Some of the provider's types. Defaults to all of them. */
        readonly node_types?: ReadonlyArray<string>;
        /** Further demands that a type must meet. */
        readonly selectors?: ReadonlyArray<{
          /** A property of the node types. */
          readonly property: string;
          /** How it is compared. @default "In" */
          readonly operator?: "In" | "NotIn" | "Exists" | "DoesNotExist" | "Gt" | "Lt";
          /** What it is compared with. */
          readonly values?: ReadonlyArray<string>;
        }>;
        /** Makes the pool static, with this many nodes. */
        readonly quantity?: number;
        /** The most that a dynamic pool's nodes may have between them. It needs one of the three. */
        readonly limits?: {
          /** In vCPUs. */
          readonly cpu?: number;
          /** With a unit, as in `200Gi`. */
          readonly memory?: string;
          /** In nodes. */
          readonly nodes?: number;
        };
        /** Node labels. */
        readonly labels?: Readonly<Record<string, string>>;
        /** Node taints, as `key=value:Effect` or `key:Effect`. */
        readonly taints?: ReadonlyArray<string>;
        /** From 1 to 100. Of the dynamic pools that fit, the heaviest is tried first. */
        readonly weight?: number;
        /** Karpenter: which nodes may be removed to save money. Defaults to `WhenEmptyOrUnderutilized`. */
        readonly consolidation_policy?: "WhenEmptyOrUnderutilized" | "WhenEmpty";
        /** How long after its pods last changed a dynamic node may go, or `Never`. Defaults to `30s`. */
        readonly consolidate_after?: string;
        /** The age at which a dynamic node is replaced, or `Never`. */
        readonly expire_after?: string;
        /** How long a drain may take before the remaining pods are deleted. Defaults to `30s`. */
        readonly termination_grace_period?: string;
      }>>;
      /** How nodes reach the control plane. Defaults to `vpn`. */
      readonly route?: "vpn" | "load-balancer";
      /** Nodes reach each other through the VPN too. Defaults to on if the pools have several providers. */
      readonly node_to_node_vpn?: boolean;
      /** The range of pod addresses. Defaults to `10.64.0.0/16`. */
      readonly pod_cidr?: string;
      /** The range of Service addresses. Defaults to `10.128.0.0/16`. */
      readonly service_cidr?: string;
      /** A project that exists in the platform. Defaults to `default`. */
      readonly project?: string;
      /** The release of vCluster. */
      readonly vcluster_version?: string;
      /** As in `1.34.1`. Defaults to that of the vCluster release. */
      readonly kubernetes_version?: string;
      /** By provider, this tenant's own values for the templates. */
      readonly properties?: Readonly<Record<string, Readonly<Record<string, string>>>>;
      /** Further settings of vcluster.yaml, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    }>>;
    /** Providers that are no longer declared and may be destroyed. */
    readonly remove_providers?: ReadonlyArray<string>;
    /** Tenants (`team-a`) that may be destroyed, and providers that a tenant may leave (`team-a:aws-ec2`). */
    readonly remove_tenants?: ReadonlyArray<string>;
  };
}

/** The variables for `platform = "aws"`. */
export interface AwsVariables extends CommonVariables {
  /** Where the cluster runs. */
  readonly platform?: "aws";
  /** A full Talos 1.12 or 1.13 version, with or without `v`. */
  readonly talos_version: string;
  /** A full Kubernetes version, with or without `v`. */
  readonly kubernetes_version: string;
  /** Official system extensions, such as `siderolabs/iscsi-tools`. */
  readonly talos_extensions?: ReadonlyArray<string>;
  /** Further kernel arguments, such as `intel_iommu=on`. Like extensions, they are part of the image. */
  readonly kernel_args?: ReadonlyArray<string>;
  /** Strategic-merge patches for every node, as YAML text or maps. They apply after ours. */
  readonly config_patches?: ReadonlyArray<string | Readonly<Record<string, unknown>>>;
  /** Patches for control planes, applied after `config_patches`. */
  readonly control_plane_patches?: ReadonlyArray<string | Readonly<Record<string, unknown>>>;
  /** Patches for workers, fixed and in pools, applied after `config_patches`. */
  readonly worker_patches?: ReadonlyArray<string | Readonly<Record<string, unknown>>>;
  /** Permits a deploy without `TF_VAR_secret_config_patches` to a cluster that has such patches. @default false */
  readonly remove_secret_patches?: boolean;
  /** A DNS name of your own for the Kubernetes API. You point it at the cluster. */
  readonly cluster_endpoint_host?: string;
  /** The pods' range. Each node takes a /24 of it. @default "10.244.0.0/16" */
  readonly pod_cidr?: string;
  /** The Services' range. @default "10.96.0.0/12" */
  readonly service_cidr?: string;
  /** The pod network. With `none`, you install one. @default "cilium" */
  readonly cni?: "cilium" | "flannel" | "none";
  /** Sends all traffic between nodes through a WireGuard mesh. @default false */
  readonly enable_kubespan?: boolean;
  /** Adds a default StorageClass: EBS in AWS, and folders on the data disks on premises. @default false */
  readonly enable_storage?: boolean;
  /** Stores snapshots of etcd in S3 on a schedule. `{}` takes the defaults. */
  readonly etcd_backup?: {
    /** A CronJob's schedule, in UTC. Defaults to `0 * * * *`. */
    readonly schedule?: string;
    /** How long the bucket that we make keeps a backup. Defaults to 30. */
    readonly retention_days?: number;
    /** A bucket of your own. By default one is made in `region`. */
    readonly bucket?: string;
    /** The URL of the S3 service that has `bucket`, if it is not Amazon's. */
    readonly endpoint?: string;
    /** The region of `bucket`. Defaults to the cluster's, or at an endpoint to `us-east-1`. */
    readonly region?: string;
    /** The folder in the bucket. Defaults to the cluster's name. */
    readonly prefix?: string;
    /** An age public key to encrypt each snapshot to. */
    readonly age_recipient?: string;
  };
  /** The AWS region. */
  readonly region: string;
  /** Zones of the region, in any order. */
  readonly availability_zones: ReadonlyArray<string>;
  /** Who may reach the cluster's APIs. Include the machine that deploys. Empty means nobody. */
  readonly allowed_admin_cidrs?: ReadonlyArray<string>;
  /** One NAT gateway for all zones instead of one in each. @default false */
  readonly single_nat_gateway?: boolean;
  /** A VPC to use instead of making one. Nothing in it is changed. */
  readonly existing_vpc?: {
    /** The VPC. */
    readonly vpc_id: string;
    /** One subnet in each zone, with a route to the internet. */
    readonly private_subnet_ids: ReadonlyArray<string>;
    /** One subnet in each zone, for a public load balancer. */
    readonly public_subnet_ids?: ReadonlyArray<string>;
    /** The ranges that nodes reach the internet from. Defaults to the addresses of the VPC's NAT gateways. */
    readonly egress_cidrs?: ReadonlyArray<string>;
  };
  /** Gives the node roles Systems Manager's instance policy. @default false */
  readonly enable_ssm?: boolean;
  /** How long CloudWatch keeps the flow logs; 0 is for ever. Defaults to 90. */
  readonly log_retention_days?: number;
  /** Service accounts that get an IAM role of their own, keyed `namespace/name`. */
  readonly service_accounts?: Readonly<Record<string, {
    /** What the role may do. */
    readonly statements?: ReadonlyArray<{
      /** Defaults to `Allow`. */
      readonly effect?: "Allow" | "Deny";
      /** Such as `s3:GetObject`. */
      readonly actions: ReadonlyArray<string>;
      /** ARNs, or `*`. */
      readonly resources: ReadonlyArray<string>;
      /** As in a policy: the values of each key, by operator. */
      readonly conditions?: Readonly<Record<string, Readonly<Record<string, ReadonlyArray<string> | string>>>>;
    }>;
    /** Managed policies to attach. */
    readonly policy_arns?: ReadonlyArray<string>;
    /** `false` if a chart or you create the ServiceAccount itself. */
    readonly create?: boolean;
  }>>;
  /** Lets the nodes pull images from ECR. @default false */
  readonly enable_ecr?: boolean;
  /** Publishes the issuer of service account tokens. On while anything needs it; `false` permits its removal. */
  readonly enable_issuer?: boolean;
  /** Permits adding the issuer to a running cluster before Talos 1.13.6, which invalidates its pods' tokens. @default false */
  readonly allow_token_invalidation?: boolean;
  /** Who configures the nodes: Terraform, Omni, or you, for example with talhelper. @default "terraform" */
  readonly talos_management?: "terraform" | "omni" | "manual";
  /** The address of Omni, for `talos_management = "omni"`. */
  readonly omni_endpoint?: string;
  /** The image to boot. Defaults to Sidero's, or to the imported one. */
  readonly talos_ami?: string;
  /** Shorthand for the nodes `cp-01` onwards. Defaults to 3. */
  readonly control_plane_count?: number;
  /** Shorthand for the fixed workers `wn-01` onwards. Defaults to 5, but must be stated once there are pools. */
  readonly worker_count?: number;
  /** The fixed nodes by name, instead of the two counts. */
  readonly nodes?: Readonly<Record<string, {
    /** The node's role, which it keeps for life. */
    readonly role: "control-plane" | "worker";
    /** Defaults to the role's type. */
    readonly instance_type?: string;
    /** By default each role's nodes take the zones in turn. */
    readonly availability_zone?: string;
    /** The node's own image. */
    readonly talos_ami?: string;
    /** In GiB. Defaults to the cluster's `root_volume_size`. */
    readonly root_volume_size?: number;
    /** In GiB, or 0 for none. Defaults to the role's size. */
    readonly data_volume_size?: number;
    /** The `Schedule` tag, for an instance scheduler. Defaults to that of `tags`, or else to `always-on` for a control plane and `weekday-business-hours` for a worker. */
    readonly schedule_tag?: string;
    /** Node labels. */
    readonly labels?: Readonly<Record<string, string>>;
    /** Node taints, as `key=value:Effect` or `key:Effect`. A worker gets them only when it joins. */
    readonly taints?: ReadonlyArray<string>;
    /** Patches for this node, applied after those of the cluster and the role. */
    readonly patches?: ReadonlyArray<string | Readonly<Record<string, unknown>>>;
  }>>;
  /** The control planes' type. @default "t3.large" */
  readonly control_plane_instance_type?: string;
  /** The fixed workers' type. @default "t3.xlarge" */
  readonly worker_instance_type?: string;
  /** Each node's system disk, in GiB. @default 50 */
  readonly root_volume_size?: number;
  /** Each control plane's data volume in GiB, or 0 for none. @default 0 */
  readonly control_plane_volume_size?: number;
  /** Each fixed worker's data volume in GiB, or 0 for none. @default 200 */
  readonly worker_volume_size?: number;
  /** Permits a plan that stops a control plane which etcd's quorum needs. @default false */
  readonly allow_quorum_loss?: boolean;
  /** Pools of workers that scale by themselves, by name. */
  readonly worker_pools?: Readonly<Record<string, {
    /** Types of one architecture. Cluster Autoscaler requires them, of one size, and prefers the first. */
    readonly instance_types?: ReadonlyArray<string>;
    /** The fewest nodes. Cluster Autoscaler requires it; Karpenter takes only 0. */
    readonly min_size?: number;
    /** The most nodes. Cluster Autoscaler requires it, and equal to `min_size` it fixes the pool's size. */
    readonly max_size?: number;
    /** Defaults to that of the types or families, or to `amd64`. Karpenter takes a list of both. */
    readonly architecture?: "amd64" | "arm64" | ReadonlyArray<"amd64" | "arm64">;
    /** Launches spot instances. @default false */
    readonly spot?: boolean;
    /** Node labels. */
    readonly labels?: Readonly<Record<string, string>>;
    /** Node taints, as `key=value:Effect` or `key:Effect`. */
    readonly taints?: ReadonlyArray<string>;
    /** Taints that a node starts with and a DaemonSet removes. The autoscaler waits for that. */
    readonly startup_taints?: ReadonlyArray<string>;
    /** Some of the cluster's zones. Defaults to all of them. */
    readonly availability_zones?: ReadonlyArray<string>;
    /** In GiB. Defaults to the cluster's `root_volume_size`. */
    readonly root_volume_size?: number;
    /** The most pods on a node. Defaults to 110 on Talos, and on EKS to what the type has addresses for. */
    readonly max_pods?: number;
    /** Grows the pool when pods request more than this share of it, before any has to wait. */
    readonly scale_up_at?: {
      /** From 30 to 95. */
      readonly memory_percent?: number;
      /** From 30 to 95. */
      readonly cpu_percent?: number;
    };
    /** Karpenter: instead of types, their families, such as `m7g`. */
    readonly instance_families?: ReadonlyArray<string>;
    /** Karpenter: instead of types, the letters before their generation, such as `m` for m5 and m7g. */
    readonly instance_categories?: ReadonlyArray<string>;
    /** Karpenter: the oldest generation of the categories. */
    readonly min_generation?: number;
    /** Karpenter: the vCPU counts that the families or categories may have. */
    readonly instance_cpus?: ReadonlyArray<number>;
    /** Karpenter: instead of `spot`. With both, it launches on demand only when it gets no spot instance. */
    readonly capacity_types?: ReadonlyArray<"on-demand" | "spot">;
    /** Karpenter: the most that the pool's nodes may have between them. */
    readonly limits?: {
      /** In vCPUs. */
      readonly cpu?: number;
      /** With a unit, as in `256Gi`. */
      readonly memory?: string;
      /** NVIDIA GPUs. */
      readonly gpu?: number;
    };
    /** Karpenter: which nodes may be removed to save money. Defaults to `WhenEmptyOrUnderutilized`. */
    readonly consolidation_policy?: "WhenEmptyOrUnderutilized" | "WhenEmpty";
    /** Karpenter: how long after its pods last changed a node may go, or `Never`. Defaults to `5m`. */
    readonly consolidate_after?: string;
    /** Karpenter: the age at which a node is replaced, or `Never`. Defaults to `720h`. */
    readonly expire_after?: string;
    /** Karpenter: how long a drain may take before the remaining pods are deleted. Defaults to `10m`. */
    readonly termination_grace_period?: string;
    /** Patches for this pool, applied after `worker_patches`. */
    readonly patches?: ReadonlyArray<string | Readonly<Record<string, unknown>>>;
    /** The kernel arguments in the pool's image. On AWS they default to the cluster's, and on premises to none. */
    readonly kernel_args?: ReadonlyArray<string>;
    /** The pool's own image. */
    readonly talos_ami?: string;
    /** The extensions in the pool's image, in place of the cluster's. */
    readonly talos_extensions?: ReadonlyArray<string>;
  }>>;
  /** What scales the pools. @default "cluster-autoscaler" */
  readonly autoscaler?: "cluster-autoscaler" | "karpenter";
  /** Installs the AWS cloud controller, which the other controllers need. @default true */
  readonly enable_ccm?: boolean;
  /** Installs the AWS load balancer controller. On unless `enable_ccm` is off. */
  readonly enable_lb_controller?: boolean;
  /** Puts the API load balancer in the private subnets. @default false */
  readonly nlb_internal?: boolean;
  /** Lets each zone of the load balancer use every control plane. @default true */
  readonly enable_cross_zone_load_balancing?: boolean;
  /** Seconds between the load balancer's probes. Defaults to 10. */
  readonly health_check_interval?: number;
  /** Seconds until a probe fails. Defaults to 5, or less than the interval. */
  readonly health_check_timeout?: number;
  /** Probes in a row that make a node healthy or unhealthy. Defaults to 2. */
  readonly healthy_threshold?: number;
  /** Changes to the add-ons, by chart name: `cilium`, `aws-cloud-controller-manager`, `cluster-autoscaler`, `karpenter-crd`, `karpenter`, `aws-load-balancer-controller`, `aws-node-termination-handler`, `nvidia-device-plugin`, `cluster-proportional-autoscaler`, `kubelet-csr-approver`, `metrics-server`, `aws-ebs-csi-driver`. */
  readonly addons?: {
    readonly cilium?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "aws-cloud-controller-manager"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "cluster-autoscaler"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "karpenter-crd"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly karpenter?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "aws-load-balancer-controller"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "aws-node-termination-handler"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "nvidia-device-plugin"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "cluster-proportional-autoscaler"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "kubelet-csr-approver"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "metrics-server"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "aws-ebs-csi-driver"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
  };
}

/** The variables for `platform = "proxmox"`. */
export interface ProxmoxVariables extends CommonVariables {
  /** Where the cluster runs. */
  readonly platform: "proxmox";
  /** A full Talos 1.12 or 1.13 version, with or without `v`. */
  readonly talos_version: string;
  /** A full Kubernetes version, with or without `v`. */
  readonly kubernetes_version: string;
  /** Official system extensions, such as `siderolabs/iscsi-tools`. */
  readonly talos_extensions?: ReadonlyArray<string>;
  /** Further kernel arguments, such as `intel_iommu=on`. Like extensions, they are part of the image. */
  readonly kernel_args?: ReadonlyArray<string>;
  /** Strategic-merge patches for every node, as YAML text or maps. They apply after ours. */
  readonly config_patches?: ReadonlyArray<string | Readonly<Record<string, unknown>>>;
  /** Patches for control planes, applied after `config_patches`. */
  readonly control_plane_patches?: ReadonlyArray<string | Readonly<Record<string, unknown>>>;
  /** Patches for workers, fixed and in pools, applied after `config_patches`. */
  readonly worker_patches?: ReadonlyArray<string | Readonly<Record<string, unknown>>>;
  /** Permits a deploy without `TF_VAR_secret_config_patches` to a cluster that has such patches. @default false */
  readonly remove_secret_patches?: boolean;
  /** A DNS name of your own for the Kubernetes API. You point it at the cluster. */
  readonly cluster_endpoint_host?: string;
  /** The pods' range. Each node takes a /24 of it. @default "10.244.0.0/16" */
  readonly pod_cidr?: string;
  /** The Services' range. @default "10.96.0.0/12" */
  readonly service_cidr?: string;
  /** The pod network. With `none`, you install one. @default "cilium" */
  readonly cni?: "cilium" | "flannel" | "none";
  /** Sends all traffic between nodes through a WireGuard mesh. @default false */
  readonly enable_kubespan?: boolean;
  /** Adds a default StorageClass: EBS in AWS, and folders on the data disks on premises. @default false */
  readonly enable_storage?: boolean;
  /** Stores snapshots of etcd in S3 on a schedule. `{}` takes the defaults. */
  readonly etcd_backup?: {
    /** A CronJob's schedule, in UTC. Defaults to `0 * * * *`. */
    readonly schedule?: string;
    /** How long the bucket that we make keeps a backup. Defaults to 30. */
    readonly retention_days?: number;
    /** A bucket of your own. By default one is made in `region`. */
    readonly bucket?: string;
    /** The URL of the S3 service that has `bucket`, if it is not Amazon's. */
    readonly endpoint?: string;
    /** The region of `bucket`. Defaults to the cluster's, or at an endpoint to `us-east-1`. */
    readonly region?: string;
    /** The folder in the bucket. Defaults to the cluster's name. */
    readonly prefix?: string;
    /** An age public key to encrypt each snapshot to. */
    readonly age_recipient?: string;
  };
  /** The router of the nodes' subnet. */
  readonly gateway: string;
  /** The nodes' DNS servers. Defaults to the gateway. */
  readonly dns_servers?: ReadonlyArray<string>;
  /** A free address on the nodes' subnet for the Kubernetes API. Needed unless there is one control plane, or `cluster_endpoint_host` leads to a load balancer of your own. */
  readonly vip?: string;
  /** The VLAN tag of the nodes' subnet. Defaults to none. */
  readonly vlan_id?: number;
  /** Free addresses on the nodes' subnet for LoadBalancer Services: single ones, `first-last` or CIDR ranges. */
  readonly load_balancer_addresses?: ReadonlyArray<string>;
  /** The AWS region of `worker_pools`, and of the bucket for `etcd_backup`. */
  readonly region?: string;
  /** Zones of the region for the pools, in any order. Defaults to the region's zone `a`. */
  readonly availability_zones?: ReadonlyArray<string>;
  /** A VPC for the pools, instead of making one. Nothing in it is changed. */
  readonly existing_vpc?: {
    /** The VPC. */
    readonly vpc_id: string;
    /** One subnet in each zone. The workers get public addresses. */
    readonly public_subnet_ids?: ReadonlyArray<string>;
    /** Instead, one subnet in each zone from which your site can be reached. */
    readonly private_subnet_ids?: ReadonlyArray<string>;
  };
  /** The ranges from which your site reaches the workers in AWS, on UDP 51820. Defaults to anywhere. */
  readonly site_cidrs?: ReadonlyArray<string>;
  /** The pools' image. Defaults to the one for their version and extensions. */
  readonly talos_ami?: string;
  /** How long CloudWatch keeps the flow logs; 0 is for ever. Defaults to 90. */
  readonly log_retention_days?: number;
  /** Pools of workers in AWS that scale by themselves, by name. They need `region` and `enable_kubespan`. */
  readonly worker_pools?: Readonly<Record<string, {
    /** Types of one architecture. Cluster Autoscaler requires them, of one size, and prefers the first. */
    readonly instance_types?: ReadonlyArray<string>;
    /** The fewest nodes. Cluster Autoscaler requires it; Karpenter takes only 0. */
    readonly min_size?: number;
    /** The most nodes. Cluster Autoscaler requires it, and equal to `min_size` it fixes the pool's size. */
    readonly max_size?: number;
    /** Defaults to that of the types or families, or to `amd64`. Karpenter takes a list of both. */
    readonly architecture?: "amd64" | "arm64" | ReadonlyArray<"amd64" | "arm64">;
    /** Launches spot instances. @default false */
    readonly spot?: boolean;
    /** Node labels. */
    readonly labels?: Readonly<Record<string, string>>;
    /** Node taints, as `key=value:Effect` or `key:Effect`. */
    readonly taints?: ReadonlyArray<string>;
    /** Taints that a node starts with and a DaemonSet removes. The autoscaler waits for that. */
    readonly startup_taints?: ReadonlyArray<string>;
    /** Some of the cluster's zones. Defaults to all of them. */
    readonly availability_zones?: ReadonlyArray<string>;
    /** In GiB. Defaults to 50. */
    readonly root_volume_size?: number;
    /** The most pods on a node. Defaults to 110 on Talos, and on EKS to what the type has addresses for. */
    readonly max_pods?: number;
    /** Grows the pool when pods request more than this share of it, before any has to wait. */
    readonly scale_up_at?: {
      /** From 30 to 95. */
      readonly memory_percent?: number;
      /** From 30 to 95. */
      readonly cpu_percent?: number;
    };
    /** Patches for this pool, applied after `worker_patches`. */
    readonly patches?: ReadonlyArray<string | Readonly<Record<string, unknown>>>;
    /** The kernel arguments in the pool's image. On AWS they default to the cluster's, and on premises to none. */
    readonly kernel_args?: ReadonlyArray<string>;
    /** The pool's own image. */
    readonly talos_ami?: string;
    /** The extensions in the pool's image. Defaults to the cluster's, less the QEMU guest agent. */
    readonly talos_extensions?: ReadonlyArray<string>;
  }>>;
  /** Changes to the add-ons, by chart name: `cilium`, `aws-cloud-controller-manager`, `cluster-autoscaler`, `aws-node-termination-handler`, `nvidia-device-plugin`, `cluster-proportional-autoscaler`, `kubelet-csr-approver`, `metrics-server`, `aws-ebs-csi-driver`, `local-path-provisioner`. */
  readonly addons?: {
    readonly cilium?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "aws-cloud-controller-manager"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "cluster-autoscaler"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "aws-node-termination-handler"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "nvidia-device-plugin"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "cluster-proportional-autoscaler"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "kubelet-csr-approver"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "metrics-server"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "aws-ebs-csi-driver"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "local-path-provisioner"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
  };
  /** Permits a plan that stops a control plane which etcd's quorum needs. @default false */
  readonly allow_quorum_loss?: boolean;
  /** The Proxmox API, as in `https://pve.lan:8006`. */
  readonly proxmox_endpoint: string;
  /** Accepts any TLS certificate from the Proxmox API. @default false */
  readonly proxmox_insecure?: boolean;
  /** The host of the VMs that name none. */
  readonly proxmox_node: string;
  /** A template with Talos's nocloud image to clone. Without it each host downloads the image. */
  readonly template_vm_id?: number;
  /** The template's host. Defaults to `proxmox_node`. */
  readonly template_node?: string;
  /** Where a downloaded image goes. It needs the content type Import. Defaults to `local`. */
  readonly image_datastore_id?: string;
  /** Where the VMs' disks go. @default "local-lvm" */
  readonly datastore_id?: string;
  /** Where data disks go. Defaults to each node's datastore. */
  readonly data_datastore_id?: string;
  /** The bridge that leads to the nodes' subnet. @default "vmbr0" */
  readonly network_bridge?: string;
  /** Each control plane's cores. @default 2 */
  readonly control_plane_cores?: number;
  /** Each control plane's memory, in MiB. @default 4096 */
  readonly control_plane_memory_mb?: number;
  /** Each worker's cores. @default 2 */
  readonly worker_cores?: number;
  /** Each worker's memory, in MiB. @default 4096 */
  readonly worker_memory_mb?: number;
  /** Each node's system disk, in GiB. @default 50 */
  readonly root_volume_size?: number;
  /** Each control plane's data disk in GiB, or 0 for none. @default 0 */
  readonly control_plane_volume_size?: number;
  /** Each worker's data disk in GiB, or 0 for none. @default 50 */
  readonly worker_volume_size?: number;
  /** The VMs, by host name. */
  readonly nodes: Readonly<Record<string, {
    /** The node's role. */
    readonly role: "control-plane" | "worker";
    /** The node's static address with its prefix length, as in `192.168.30.31/24`. */
    readonly address: string;
    /** Node labels. */
    readonly labels?: Readonly<Record<string, string>>;
    /** Node taints, as `key=value:Effect` or `key:Effect`. A worker gets them only when it joins. */
    readonly taints?: ReadonlyArray<string>;
    /** Patches for this node, applied after those of the cluster and the role. */
    readonly patches?: ReadonlyArray<string | Readonly<Record<string, unknown>>>;
    /** The VM's id, from 100 up. */
    readonly vm_id: number;
    /** The VM's MAC address. Defaults to one that is derived from `address`. */
    readonly mac_address?: string;
    /** The VM's host. Defaults to the cluster's `proxmox_node`. */
    readonly proxmox_node?: string;
    /** Defaults to the cluster's `datastore_id`. */
    readonly datastore_id?: string;
    /** Defaults to the cluster's `data_datastore_id`. */
    readonly data_datastore_id?: string;
    /** Defaults to the role's cores. */
    readonly cores?: number;
    /** In MiB. Defaults to the role's memory. */
    readonly memory_mb?: number;
    /** In GiB. Defaults to the cluster's `root_volume_size`. */
    readonly root_volume_size?: number;
    /** In GiB, or 0 for none. Defaults to the role's size. */
    readonly data_volume_size?: number;
  }>>;
}

/** The variables for `platform = "metal"`. */
export interface MetalVariables extends CommonVariables {
  /** Where the cluster runs. */
  readonly platform: "metal";
  /** A full Talos 1.12 or 1.13 version, with or without `v`. */
  readonly talos_version: string;
  /** A full Kubernetes version, with or without `v`. */
  readonly kubernetes_version: string;
  /** Official system extensions, such as `siderolabs/iscsi-tools`. */
  readonly talos_extensions?: ReadonlyArray<string>;
  /** Further kernel arguments, such as `intel_iommu=on`. Like extensions, they are part of the image. */
  readonly kernel_args?: ReadonlyArray<string>;
  /** Strategic-merge patches for every node, as YAML text or maps. They apply after ours. */
  readonly config_patches?: ReadonlyArray<string | Readonly<Record<string, unknown>>>;
  /** Patches for control planes, applied after `config_patches`. */
  readonly control_plane_patches?: ReadonlyArray<string | Readonly<Record<string, unknown>>>;
  /** Patches for workers, fixed and in pools, applied after `config_patches`. */
  readonly worker_patches?: ReadonlyArray<string | Readonly<Record<string, unknown>>>;
  /** Permits a deploy without `TF_VAR_secret_config_patches` to a cluster that has such patches. @default false */
  readonly remove_secret_patches?: boolean;
  /** A DNS name of your own for the Kubernetes API. You point it at the cluster. */
  readonly cluster_endpoint_host?: string;
  /** The pods' range. Each node takes a /24 of it. @default "10.244.0.0/16" */
  readonly pod_cidr?: string;
  /** The Services' range. @default "10.96.0.0/12" */
  readonly service_cidr?: string;
  /** The pod network. With `none`, you install one. @default "cilium" */
  readonly cni?: "cilium" | "flannel" | "none";
  /** Sends all traffic between nodes through a WireGuard mesh. @default false */
  readonly enable_kubespan?: boolean;
  /** Adds a default StorageClass: EBS in AWS, and folders on the data disks on premises. @default false */
  readonly enable_storage?: boolean;
  /** Stores snapshots of etcd in S3 on a schedule. `{}` takes the defaults. */
  readonly etcd_backup?: {
    /** A CronJob's schedule, in UTC. Defaults to `0 * * * *`. */
    readonly schedule?: string;
    /** How long the bucket that we make keeps a backup. Defaults to 30. */
    readonly retention_days?: number;
    /** A bucket of your own. By default one is made in `region`. */
    readonly bucket?: string;
    /** The URL of the S3 service that has `bucket`, if it is not Amazon's. */
    readonly endpoint?: string;
    /** The region of `bucket`. Defaults to the cluster's, or at an endpoint to `us-east-1`. */
    readonly region?: string;
    /** The folder in the bucket. Defaults to the cluster's name. */
    readonly prefix?: string;
    /** An age public key to encrypt each snapshot to. */
    readonly age_recipient?: string;
  };
  /** The router of the nodes' subnet. */
  readonly gateway: string;
  /** The nodes' DNS servers. Defaults to the gateway. */
  readonly dns_servers?: ReadonlyArray<string>;
  /** A free address on the nodes' subnet for the Kubernetes API. Needed unless there is one control plane, or `cluster_endpoint_host` leads to a load balancer of your own. */
  readonly vip?: string;
  /** The VLAN tag of the nodes' subnet. Defaults to none. */
  readonly vlan_id?: number;
  /** Free addresses on the nodes' subnet for LoadBalancer Services: single ones, `first-last` or CIDR ranges. */
  readonly load_balancer_addresses?: ReadonlyArray<string>;
  /** The AWS region of `worker_pools`, and of the bucket for `etcd_backup`. */
  readonly region?: string;
  /** Zones of the region for the pools, in any order. Defaults to the region's zone `a`. */
  readonly availability_zones?: ReadonlyArray<string>;
  /** A VPC for the pools, instead of making one. Nothing in it is changed. */
  readonly existing_vpc?: {
    /** The VPC. */
    readonly vpc_id: string;
    /** One subnet in each zone. The workers get public addresses. */
    readonly public_subnet_ids?: ReadonlyArray<string>;
    /** Instead, one subnet in each zone from which your site can be reached. */
    readonly private_subnet_ids?: ReadonlyArray<string>;
  };
  /** The ranges from which your site reaches the workers in AWS, on UDP 51820. Defaults to anywhere. */
  readonly site_cidrs?: ReadonlyArray<string>;
  /** The pools' image. Defaults to the one for their version and extensions. */
  readonly talos_ami?: string;
  /** How long CloudWatch keeps the flow logs; 0 is for ever. Defaults to 90. */
  readonly log_retention_days?: number;
  /** Pools of workers in AWS that scale by themselves, by name. They need `region` and `enable_kubespan`. */
  readonly worker_pools?: Readonly<Record<string, {
    /** Types of one architecture. Cluster Autoscaler requires them, of one size, and prefers the first. */
    readonly instance_types?: ReadonlyArray<string>;
    /** The fewest nodes. Cluster Autoscaler requires it; Karpenter takes only 0. */
    readonly min_size?: number;
    /** The most nodes. Cluster Autoscaler requires it, and equal to `min_size` it fixes the pool's size. */
    readonly max_size?: number;
    /** Defaults to that of the types or families, or to `amd64`. Karpenter takes a list of both. */
    readonly architecture?: "amd64" | "arm64" | ReadonlyArray<"amd64" | "arm64">;
    /** Launches spot instances. @default false */
    readonly spot?: boolean;
    /** Node labels. */
    readonly labels?: Readonly<Record<string, string>>;
    /** Node taints, as `key=value:Effect` or `key:Effect`. */
    readonly taints?: ReadonlyArray<string>;
    /** Taints that a node starts with and a DaemonSet removes. The autoscaler waits for that. */
    readonly startup_taints?: ReadonlyArray<string>;
    /** Some of the cluster's zones. Defaults to all of them. */
    readonly availability_zones?: ReadonlyArray<string>;
    /** In GiB. Defaults to 50. */
    readonly root_volume_size?: number;
    /** The most pods on a node. Defaults to 110 on Talos, and on EKS to what the type has addresses for. */
    readonly max_pods?: number;
    /** Grows the pool when pods request more than this share of it, before any has to wait. */
    readonly scale_up_at?: {
      /** From 30 to 95. */
      readonly memory_percent?: number;
      /** From 30 to 95. */
      readonly cpu_percent?: number;
    };
    /** Patches for this pool, applied after `worker_patches`. */
    readonly patches?: ReadonlyArray<string | Readonly<Record<string, unknown>>>;
    /** The kernel arguments in the pool's image. On AWS they default to the cluster's, and on premises to none. */
    readonly kernel_args?: ReadonlyArray<string>;
    /** The pool's own image. */
    readonly talos_ami?: string;
    /** The extensions in the pool's image. Defaults to the cluster's, less the QEMU guest agent. */
    readonly talos_extensions?: ReadonlyArray<string>;
  }>>;
  /** Changes to the add-ons, by chart name: `cilium`, `aws-cloud-controller-manager`, `cluster-autoscaler`, `aws-node-termination-handler`, `nvidia-device-plugin`, `cluster-proportional-autoscaler`, `kubelet-csr-approver`, `metrics-server`, `aws-ebs-csi-driver`, `local-path-provisioner`. */
  readonly addons?: {
    readonly cilium?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "aws-cloud-controller-manager"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "cluster-autoscaler"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "aws-node-termination-handler"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "nvidia-device-plugin"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "cluster-proportional-autoscaler"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "kubelet-csr-approver"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "metrics-server"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "aws-ebs-csi-driver"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
    readonly "local-path-provisioner"?: {
      /** `false` leaves the installation to you. */
      readonly enabled?: boolean;
      /** The chart's version. */
      readonly version?: string;
      /** The chart's repository. */
      readonly repository?: string;
      /** Helm values, as a map or YAML text, merged over ours. */
      readonly values?: Readonly<Record<string, unknown>> | string;
    };
  };
  /** For nodes with several ports: `active-backup`, or `802.3ad`, which may be written `lacp`. @default "active-backup" */
  readonly bond_mode?: "active-backup" | "802.3ad" | "lacp";
  /** Has synth write a dnsmasq configuration that boots the servers. */
  readonly pxe?: {
    /** The address of the machine that runs dnsmasq. */
    readonly server_address: string;
    /** Leaves addresses to the network's own DHCP server. @default false */
    readonly proxy_dhcp?: boolean;
    /** The router of the network that the servers boot on. Defaults to `gateway`. */
    readonly gateway?: string;
    /** A web folder with the kernel and initramfs. By default dnsmasq serves them, over TFTP. */
    readonly mirror_url?: string;
  };
  /** The servers, by host name. */
  readonly nodes: Readonly<Record<string, {
    /** The node's role. */
    readonly role: "control-plane" | "worker";
    /** The node's static address with its prefix length, as in `192.168.30.31/24`. */
    readonly address: string;
    /** Node labels. */
    readonly labels?: Readonly<Record<string, string>>;
    /** Node taints, as `key=value:Effect` or `key:Effect`. A worker gets them only when it joins. */
    readonly taints?: ReadonlyArray<string>;
    /** Patches for this node, applied after those of the cluster and the role. */
    readonly patches?: ReadonlyArray<string | Readonly<Record<string, unknown>>>;
    /** The ports on the nodes' subnet. Two or more make a bond. */
    readonly mac_addresses: ReadonlyArray<string>;
    /** Defaults to the cluster's `bond_mode`. */
    readonly bond_mode?: "active-backup" | "802.3ad" | "lacp";
    /** The disk that Talos erases and installs itself to. */
    readonly install_disk: {
      /** The serial number. */
      readonly serial?: string;
      /** The world-wide id. */
      readonly wwid?: string;
      /** The UUID of an NVMe namespace. */
      readonly uuid?: string;
      /** The place on the bus. */
      readonly bus_path?: string;
      /** The model, as a further check. */
      readonly model?: string;
      /** A device path, on its own. A plain string means the same. */
      readonly path?: string;
    } | string;
    /** A disk whose free space is mounted at `/var/mnt/data`. */
    readonly data_disk?: {
      /** The serial number. */
      readonly serial?: string;
      /** The world-wide id. */
      readonly wwid?: string;
      /** The UUID of an NVMe namespace. */
      readonly uuid?: string;
      /** The place on the bus. */
      readonly bus_path?: string;
      /** The model, as a further check. */
      readonly model?: string;
      /** A device path, on its own. A plain string means the same. */
      readonly path?: string;
    } | string;
    /** A port on a second network. It gets no default route. */
    readonly management?: {
      /** With its prefix length. */
      readonly address: string;
      /** The port. */
      readonly mac_address: string;
    };
    /** Only for the inventory page. */
    readonly ipmi_address?: string;
    /** What DHCP gives the server until it has a config, with its prefix length. Defaults to `address`. */
    readonly maintenance_address?: string;
  }>>;
}

/** The variables, by platform. */
export interface Variables {
  readonly eks: EksVariables;
  readonly aws: AwsVariables;
  readonly proxmox: ProxmoxVariables;
  readonly metal: MetalVariables;
}
