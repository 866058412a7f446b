import { withAddons } from "../../features/addons/resolve";
import { resolveAutoNodes, type AutoNodesSpec } from "../../features/auto-nodes/resolve";
import { resolveAws } from "../../features/aws/resolve";
import { resolveCluster } from "../../features/cluster/resolve";
import { resolvePools } from "../../features/pools/resolve";
import { delegatesPrefixes, PREFIX_MAX_PODS } from "../../modules/aws/eks/pod-limits";
import type { EBS_CSI_POLICIES, EksAddonOverrides } from "../../modules/aws/eks/rules";
import type { WorkerPool } from "../../modules/pools/pool";
import type { AwsClusterSpec, PoolSpec } from "../../spec/cluster";
import type { Setting } from "../../spec/setting";
import { EKS, type EksVariables } from "./variables";

export interface EksSpec extends AwsClusterSpec {
  readonly serviceCidr: string;
  readonly adminRoleArns: readonly string[];
  readonly logRetentionDays: number;
  readonly systemNodes: PoolSpec & WorkerPool;
  /** The user's changes to the add-ons that EKS manages. */
  readonly eksAddons: Readonly<Record<string, EksAddonOverrides | undefined>>;
  /** The volumes that the EBS driver may use. The default depends on the first deploy, which only the state knows. */
  readonly ebsCsiVolumes?: keyof typeof EBS_CSI_POLICIES;
  readonly autoNodes?: AutoNodesSpec;
}

export function resolveEks(v: Setting<EksVariables>, stackName: string): EksSpec {
  const aws = resolveAws(v);
  const system = v.at("system_nodes");
  const hasPrefixes = delegatesPrefixes(v.value.eks_addons["vpc-cni"]?.values);
  const cluster = v.resolve({
    ...resolveCluster(v, stackName, aws),
    ...resolvePools(v, {
      rootVolumeSizeGiB: v.at("root_volume_size"),
      impliedMaxPods: ({ max_pods }) => (hasPrefixes && max_pods === undefined ? PREFIX_MAX_PODS : undefined),
    }),
    ...v.pick("service_cidr", "admin_role_arns", "log_retention_days", "eks_addons", "ebs_csi_volumes"),
    hosting: EKS,
    aws,
    nodes: {},
    images: [],
    controllerNodeCount: system.at("min_size"),
    systemNodes: system.resolve({
      ...system.pick("instance_types", "min_size"),
      maxSize: system.at("max_size").or(system.at("min_size")),
      rootVolumeSizeGiB: system.at("root_volume_size").or(v.at("root_volume_size")),
    }),
    autoNodes: v.at("auto_nodes").ifSet(resolveAutoNodes),
  });
  return withAddons(v, cluster);
}
