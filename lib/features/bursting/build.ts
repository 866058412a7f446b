import { mapValues } from "../../core/collections";
import { AccessKeyPermissions } from "../../modules/addons/permissions";
import type { AddonSequence } from "../../modules/addons/sequence";
import { TalosImages } from "../../modules/aws/ami";
import { Asg } from "../../modules/aws/asg";
import { BurstNetwork } from "../../modules/aws/burst-network";
import type { TalosConfigs } from "../../modules/talos/machine-configs";
import type { ClusterStack } from "../../terraform/stack";
import { installAddons, type AddonHost } from "../addons/build";
import { addAwsProvider, awsPins } from "../aws/build";
import type { OnPremisesSpec } from "../on-premises/resolve";
import { poolGuard } from "../pools/guards";
import { withPoolsInAws } from "./checks";

export interface Site {
  readonly configs: TalosConfigs;
  readonly addons: AddonSequence;
  /** The site's networks, which the VPC must not overlap. */
  readonly cidrs: readonly string[];
}

export interface BurstParts {
  readonly network: BurstNetwork;
  readonly asg: Asg;
}

/** Returns the AWS settings that cannot change while pools exist. With no pools, the region and VPC may change. */
export function burstPins(spec: OnPremisesSpec): Record<string, string> {
  const inAws = withPoolsInAws(spec);
  return inAws ? awsPins(inAws.aws) : {};
}

/**
 * Adds an on-premises cluster's worker pools in AWS, and the add-ons from the CNI to the last stage, whose `host` it
 * returns. This function never changes the config of an on-premises machine.
 */
export function addBurstPools(
  stack: ClusterStack,
  spec: OnPremisesSpec,
  site: Site,
): { host: AddonHost; parts?: BurstParts } {
  const { identity, talos, siteCidrs } = spec;
  const host = { scope: stack, sequence: site.addons };
  // The alias makes Terraform fail if `region` is removed together with the pools. Without it, Terraform would build a
  // default provider from the environment, possibly for another account, and forget whatever it did not find there.
  if (spec.aws) addAwsProvider(stack, spec.aws, "pools");
  const aws = withPoolsInAws(spec)?.aws;
  if (!aws) {
    installAddons(spec, host, "nodes", "controllers", "workloads");
    return { host };
  }

  const clusterCidrs = [talos.podCidr, talos.serviceCidr, ...site.cidrs];
  const network = new BurstNetwork(stack, "burst", { ...identity, ...aws, clusterCidrs, siteCidrs });
  const { region } = aws;
  const inAws = {
    vpcId: network.vpcId,
    permissions: new AccessKeyPermissions(stack, { ...identity, region }, site.addons),
  };
  installAddons(spec, { ...host, aws: inAws }, "nodes");
  const asg = new Asg(stack, "pool", {
    ...identity,
    network,
    publicAddresses: network.publicAddresses,
    images: new TalosImages(stack, "image", { talosVersion: talos.talosVersion, region, amiId: talos.amiId }),
    pools: mapValues(spec.groups, (pool, name) => ({
      ...pool,
      machineConfig: site.configs.poolConfig(name, { ...pool, isRemote: true }),
    })),
    // The cloud controller must exist before the first worker, and outlive the last one to delete its Node.
    dependsOn: [...site.addons.installed, ...poolGuard(stack, "groups_guard")],
  });
  const groups = Object.values(asg.pools).map(({ group }) => group);
  const withPools = { ...host, aws: { ...inAws, groups } };
  installAddons(spec, withPools, "controllers", "workloads");
  stack.output("vpc_id", "The pools' VPC", network.vpcId);
  return { host: withPools, parts: { network, asg } };
}
