import { siteRangeCountRule } from "../../core/aws/burst";
import { idRule } from "../../core/aws/ids";
import { DEFAULT_ROOT_VOLUME_GIB } from "../../core/aws/volumes";
import { cidrRule } from "../../core/cidr";
import { GUEST_AGENT_EXTENSION } from "../../core/proxmox/vms";
import type { VariablesOf } from "../platform";
import { number, object, ruled, set, text } from "../types";
import { awsVariables, type AwsVariables } from "./aws";
import { addonsVariable, type CommonVariables } from "./common";
import { groupPools, karpenterSettings, poolSettings, removePools, workerPools, type PoolsVariables } from "./pools";
import { POOL_CHARTS } from "./scaling-checks";
import { extensions, type TalosVariables } from "./talos";

/** The variables with which a Proxmox or metal cluster has pools of workers in AWS. */

const amiId = text(idRule("ami"));
const subnetIds = set(text(idRule("subnet"))).default([]);

const groupSettings = Object.fromEntries(
  Object.entries(poolSettings).filter(([name]) => !(name in karpenterSettings)),
) as Omit<typeof poolSettings, keyof typeof karpenterSettings>;

/** These mean something only beside `region`. */
export const regionalVariables = {
  availability_zones: awsVariables.availability_zones
    .optional()
    .describe("Zones of the region for the pools, in any order. Defaults to the region's zone `a`."),
  aws_profile: awsVariables.aws_profile,
  aws_account_id: awsVariables.aws_account_id,
  vpc_cidr: awsVariables.vpc_cidr,
  existing_vpc: object({
    vpc_id: text(idRule("vpc")).describe("The VPC."),
    public_subnet_ids: subnetIds.describe("One subnet in each zone. The workers get public addresses."),
    private_subnet_ids: subnetIds.describe("Instead, one subnet in each zone from which your site can be reached."),
  })
    .optional()
    .describe("A VPC for the pools, instead of making one. Nothing in it is changed."),
  site_cidrs: ruled(set(text(cidrRule())), siteRangeCountRule)
    .optional()
    .describe("The ranges from which your site reaches the workers in AWS, on UDP 51820. Defaults to anywhere."),
  talos_ami: amiId.optional().describe("The pools' image. Defaults to the one for their version and extensions."),
};

export const burstVariables = {
  region: awsVariables.region.optional().describe("The AWS region of `worker_pools`."),
  ...regionalVariables,
  worker_pools: workerPools({
    ...groupSettings,
    root_volume_size: number().optional().describe(`In GiB. Defaults to ${DEFAULT_ROOT_VOLUME_GIB}.`),
    talos_ami: amiId.optional().describe("The pool's own image."),
    talos_extensions: extensions
      .optional()
      .describe("The extensions in the pool's image. Defaults to the cluster's, less the QEMU guest agent."),
  }).describe("Pools of workers in AWS that scale by themselves, by name. They need `region` and `enable_kubespan`."),
  remove_pools: removePools,
  addons: addonsVariable([
    "cilium",
    "aws-cloud-controller-manager",
    "cluster-autoscaler",
    "aws-node-termination-handler",
    ...POOL_CHARTS,
  ]),
};

export type BurstVariables = CommonVariables & TalosVariables & VariablesOf<typeof burstVariables>;

/** The same variables as the code for AWS reads them. */
export type Burst = Omit<BurstVariables, keyof AwsVariables> & AwsVariables & PoolsVariables;

/** Fills in what AWS needs. The rest is inherited and not copied, so that a check reads only what it judges. */
export function burstOf(v: BurstVariables): Burst {
  const lazily = (get: () => unknown): PropertyDescriptor => ({ get });
  return Object.create(v, {
    autoscaler: { value: "cluster-autoscaler" },
    allowed_admin_cidrs: { value: [] },
    availability_zones: lazily(() => v.availability_zones ?? [`${v.region}a`]),
    // The agent waits for a device that EC2 lacks.
    talos_extensions: lazily(() => v.talos_extensions.filter((name) => name !== GUEST_AGENT_EXTENSION)),
  }) as Burst;
}

export function hasPools(v: Pick<BurstVariables, "worker_pools">): boolean {
  return Object.keys(v.worker_pools).length > 0;
}

export function poolsCanGrow(v: PoolsVariables): boolean {
  return Object.values(groupPools(v)).some(({ minSize, maxSize }) => minSize !== maxSize);
}
