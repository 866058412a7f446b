import type { AwsProvider } from "@cdktf/provider-aws/lib/provider";
import { Aspects, TerraformDataSource, TerraformResource, type ITerraformDependable } from "cdktf";
import { burstOf, hasPools, poolsCanGrow, type Burst, type BurstVariables } from "../config/variables/burst";
import { groupPools } from "../config/variables/pools";
import { mapValues } from "../core/collections";
import type { ConfigPatch } from "../core/talos/patches";
import { installerImage, upgradeSchematicId } from "../core/talos/schematic";
import { AwsKeySecret } from "../modules/addons/aws-key";
import { NodeDeletionPolicy } from "../modules/addons/node-deletion-policy";
import { RemoteCloudController, RemoteClusterAutoscaler } from "../modules/addons/remote-controllers";
import type { AddonSequence } from "../modules/addons/sequence";
import { TalosImages } from "../modules/aws/ami";
import { Asg } from "../modules/aws/asg";
import { BurstNetwork } from "../modules/aws/burst-network";
import type { Statement } from "../modules/aws/policies/document";
import { remoteAutoscalerStatements, remoteCloudControllerStatements } from "../modules/aws/policies/remote";
import { ControllerUser } from "../modules/aws/user";
import type { TalosConfigs } from "../modules/talos/machine-configs";
import { installerPatch, METADATA_HOSTNAME_PATCH } from "../modules/talos/patches";
import type { ClusterStack } from "../terraform/stack";
import { addAwsProvider, awsPins, identityOf, vpcPropsOf } from "./aws-parts";
import { addPoolAddons } from "./pool-addons";

/** Pools in AWS for a cluster on premises. Nothing here reaches the config of a machine on the site. */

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

/** They go with the last pool, after which another region or VPC may be chosen. */
export function burstPins(v: BurstVariables): Record<string, string> {
  return hasPools(v) ? awsPins(burstOf(v)) : {};
}

/**
 * Were `region` removed along with the pools, Terraform would make up a default provider from the environment, which
 * may lead to another account, and forget whatever it did not find there. It makes up none with an alias, and fails.
 */
function addAliasedProvider(stack: ClusterStack, v: Burst): void {
  addAwsProvider(stack, v);
  const provider = stack.node.findChild("aws") as AwsProvider;
  provider.alias = "pools";
  Aspects.of(stack).add({
    visit(block) {
      const takesProvider = block instanceof TerraformResource || block instanceof TerraformDataSource;
      if (takesProvider && block.terraformResourceType.startsWith("aws_")) block.provider ??= provider;
    },
  });
}

/** What sets a worker in AWS apart from the site's. */
function awsPatches(talosVersion: string, extensions: readonly string[]): ConfigPatch[] {
  return [
    installerPatch(installerImage("aws", upgradeSchematicId("aws", extensions), talosVersion)),
    METADATA_HOSTNAME_PATCH,
    // Only these Nodes wait for the cloud controller, so the site's keep the empty provider id that the autoscaler skips.
    { cluster: { externalCloudProvider: { enabled: true } }, machine: { kubelet: { registerWithFQDN: true } } },
  ];
}

function addGroups(stack: ClusterStack, v: Burst, { configs, addons }: Site, network: BurstNetwork): Asg {
  const asg = new Asg(stack, "pool", {
    ...identityOf(v),
    network,
    images: new TalosImages(stack, "image", { talosVersion: v.talos_version, region: v.region, amiId: v.talos_ami }),
    pools: mapValues(groupPools(v), (declared, name) => {
      // Any pod that fits on the site again is cheaper there.
      const pool = { ...declared, extensions: declared.extensions ?? v.talos_extensions, shrinksEagerly: true };
      return { ...pool, machineConfig: configs.poolConfig(name, pool, awsPatches(v.talos_version, pool.extensions)) };
    }),
    // The cloud controller is there before the first worker, and stays to clear the Nodes of the last.
    dependsOn: addons.installed,
  });
  for (const { launchTemplate } of Object.values(asg.pools)) {
    const interfaces = launchTemplate.networkInterfacesInput as object[];
    const associatePublicIpAddress = String(network.publicAddresses);
    launchTemplate.putNetworkInterfaces(interfaces.map((each) => ({ ...each, associatePublicIpAddress })));
  }
  return asg;
}

function addKey(
  stack: ClusterStack,
  v: Burst,
  name: string,
  statements: readonly Statement[],
  dependsOn: readonly ITerraformDependable[],
): AwsKeySecret {
  const id = name.replace("-", "_");
  const { key } = new ControllerUser(stack, id, { ...identityOf(v), name, statements });
  const secret = { name: `${name}-aws-key`, accessKeyId: key.id, secretAccessKey: key.secret, dependsOn };
  return new AwsKeySecret(stack, `${id}_secret`, secret);
}

/** Adds what `region` and `worker_pools` ask for. Call it once the CNI is in the sequence. */
export function addBurst(stack: ClusterStack, variables: BurstVariables, site: Site): BurstParts | undefined {
  if (!variables.region) return undefined;
  const v = burstOf(variables);
  addAliasedProvider(stack, v);
  if (!hasPools(v)) return undefined;

  const { addons } = site;
  const network = new BurstNetwork(stack, "burst", {
    ...vpcPropsOf(v),
    clusterCidrs: [v.pod_cidr, v.service_cidr, ...site.cidrs],
    siteCidrs: v.site_cidrs,
  });
  const cluster = { clusterName: v.cluster_name, region: v.region, kubernetesVersion: v.kubernetes_version };
  const controller = {
    ...cluster,
    vpcId: network.vpcId,
    key: addKey(stack, v, "cloud-controller", remoteCloudControllerStatements(cluster), addons.installed),
    policy: new NodeDeletionPolicy(stack, "node_deletion_policy", { dependsOn: addons.installed }),
  };
  // Only the workers need it, so the deploy still waits for the later add-ons if the user installs this one.
  addons.add(
    "aws-cloud-controller-manager",
    (props) => new RemoteCloudController(stack, "cloud_controller_manager", { ...props, ...controller }),
  );
  const asg = addGroups(stack, v, site, network);
  if (poolsCanGrow(v)) {
    const key = addKey(stack, v, "cluster-autoscaler", remoteAutoscalerStatements(cluster), addons.installed);
    addons.add(
      "cluster-autoscaler",
      (props) => new RemoteClusterAutoscaler(stack, "autoscaler", { ...props, ...cluster, key, pools: groupPools(v) }),
      Object.values(asg.pools).map(({ group }) => group),
    );
  }
  addPoolAddons(stack, v, addons, "talos");
  stack.output("vpc_id", "The pools' VPC", network.vpcId);
  return { network, asg };
}
