import { number, object, ruled, set, text, type VariablesOf } from "../../config/types";
import { given, problem, valueAt, type Problem } from "../../core/problems";
import { idRule } from "../../modules/aws/rules/ids";
import { siteRangeCountRule, sourceRangeRule } from "../../modules/aws/rules/network";
import { DEFAULT_ROOT_VOLUME_GIB } from "../../modules/aws/rules/volumes";
import { accountVariables } from "../aws/account-variables";
import { awsConflicts, awsVariables } from "../aws/variables";
import { groupSettings, poolConflicts, poolVariables } from "../pools/variables";
import { extensions, talosPoolSettings } from "../talos/variables";

const amiId = text(idRule("ami"));
const subnetIds = set(text(idRule("subnet"))).default([]);

const burstPoolSettings = {
  ...groupSettings,
  ...talosPoolSettings,
  root_volume_size: number().optional().describe(`In GiB. Defaults to ${DEFAULT_ROOT_VOLUME_GIB}.`),
  talos_ami: amiId.optional().describe("The pool's own image."),
  talos_extensions: extensions
    .optional()
    .describe("The extensions in the pool's image. Defaults to the cluster's, less the QEMU guest agent."),
};

/** The variables that have an effect only when `region` is set. */
const regionalVariables = {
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
  site_cidrs: ruled(set(text(sourceRangeRule)), siteRangeCountRule)
    .optional()
    .describe("The ranges from which your site reaches the workers in AWS, on UDP 51820. Defaults to anywhere."),
  talos_ami: amiId.optional().describe("The pools' image. Defaults to the one for their version and extensions."),
  ...accountVariables,
};

/** The variables that give a Proxmox or bare-metal cluster pools of workers in AWS. */
export const burstVariables = {
  region: awsVariables.region
    .optional()
    .describe("The AWS region of `worker_pools`, and of the bucket for `etcd_backup`."),
  ...regionalVariables,
  ...poolVariables(
    burstPoolSettings,
    "Pools of workers in AWS that scale by themselves, by name. They need `region` and `enable_kubespan`.",
  ),
};

export function burstConflicts(v: VariablesOf<typeof burstVariables>): Problem[] {
  if (v.region) return [...awsConflicts(v), ...poolConflicts(v)];
  if (Object.keys(v.worker_pools).length > 0) {
    return [...problem(["region"], "missing; worker_pools are in AWS, so name their region"), ...poolConflicts(v)];
  }
  const stray = Object.keys(regionalVariables).filter((name) => (valueAt(v, [name]) ?? false) !== false);
  return given(
    ["region", "worker_pools"],
    stray.flatMap((name) => problem([name], "applies only to pools in AWS; remove it, or set region")),
  );
}
