import { TerraformLocal } from "cdktf";
import { Construct } from "constructs";
import { mapValues } from "../../core/collections";
import { DEFAULT_POD_CIDR, DEFAULT_SERVICE_CIDR, KUBERNETES_API_PORT, type Cni } from "../../core/kubernetes";
import { clusterNameRule } from "../../core/names";
import {
  byRole,
  NODE_ROLES,
  nodeNameProblems,
  noControlPlaneRule,
  type ByRole,
  type NodeRole,
  type Nodes,
} from "../../core/nodes";
import type { WorkerPool } from "../../core/pools";
import { problem, under, type Problem } from "../../core/problems";
import type { Protection } from "../../core/protection";
import { patchRule, patchText, type ConfigPatch } from "../../core/talos/patches";
import { podCidrRule, serviceCidrRule } from "../../core/talos/ranges";
import {
  extensionRule,
  installerImage,
  schematicId,
  schematicYaml,
  upgradeSchematicId,
  type TalosPlatform,
} from "../../core/talos/schematic";
import { bareVersion, kubernetesVersionRule, runsOnTalosRule, talosVersionRule } from "../../core/versions";
import { hcl, literal } from "../../terraform/expressions";
import { MaskedPatches } from "../../terraform/masked-patches";
import { forEach } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { DataTalosMachineConfiguration, TalosImageFactorySchematic } from "../../terraform/providers/talos";
import { TerraformData } from "../../terraform/providers/terraform-data";
import { installerPatch, METADATA_HOSTNAME_PATCH, poolPatches, rolePatches } from "./patches";
import { TalosSecrets } from "./secrets";

export interface TalosConfigsProps {
  readonly clusterName: string;
  readonly platform: TalosPlatform;
  readonly talosVersion: string;
  readonly kubernetesVersion: string;
  /** The host at which everyone reaches the Kubernetes API. */
  readonly endpointHost: string;
  /** The fixed nodes, each with any patches of its own. */
  readonly nodes: Nodes<{ readonly patches?: readonly ConfigPatch[] }>;
  /**
   * Further names for the certificates of both APIs, such as a load balancer's.
   * @default none
   */
  readonly certificateNames?: readonly string[];
  /** @default cilium, which is then yours to install */
  readonly cni?: Cni;
  /** @default 10.244.0.0/16 */
  readonly podCidr?: string;
  /** @default 10.96.0.0/12 */
  readonly serviceCidr?: string;
  /**
   * Official system extensions, for the installer image.
   * @default none
   */
  readonly extensions?: readonly string[];
  /**
   * Nodes stay tainted until a cloud controller initialises them.
   * @default false
   */
  readonly externalCloudProvider?: boolean;
  /**
   * On AWS, whether nodes take their names from the instance metadata instead of DHCP. It may be a token. Turning it on
   * can rename a running node.
   * @default false
   */
  readonly metadataHostnames?: boolean | string;
  /** @default false */
  readonly scheduleOnControlPlanes?: boolean;
  /**
   * Applied after ours, to every node and pool.
   * @default none
   */
  readonly patches?: readonly ConfigPatch[];
  /** @default none */
  readonly controlPlanePatches?: readonly ConfigPatch[];
  /** @default none */
  readonly workerPatches?: readonly ConfigPatch[];
  /**
   * A token for a list of patches that are applied last, such as a sensitive variable's.
   * @default none
   */
  readonly secretPatches?: string;
  /** @default on */
  readonly protection?: Protection;
}

const PATCH_LISTS = ["patches", "controlPlanePatches", "workerPatches"] as const;

function configProblems(props: TalosConfigsProps): Problem[] {
  const { talosVersion, kubernetesVersion, podCidr = DEFAULT_POD_CIDR, serviceCidr = DEFAULT_SERVICE_CIDR } = props;
  return [
    ...problem(["clusterName"], clusterNameRule(props.clusterName)),
    ...problem(["talosVersion"], talosVersionRule(talosVersion)),
    ...problem(
      ["kubernetesVersion"],
      kubernetesVersionRule(kubernetesVersion) ?? runsOnTalosRule(talosVersion)(kubernetesVersion),
    ),
    ...problem(["nodes"], noControlPlaneRule(props.nodes)),
    ...under(["nodes"], nodeNameProblems(props.nodes)),
    ...problem(["podCidr"], podCidrRule(podCidr)),
    ...problem(["serviceCidr"], serviceCidrRule(serviceCidr)),
    ...(props.extensions ?? []).flatMap((name, index) => problem(["extensions", index], extensionRule(name))),
    ...PATCH_LISTS.flatMap((list) =>
      (props[list] ?? []).flatMap((patch, index) => problem([list, index], patchRule(patch))),
    ).map((found) => ({ ...found, conceal: true })),
  ];
}

const asText = (patches: readonly ConfigPatch[]): string[] => literal(patches.map(patchText));

/** A cluster's secrets and the machine config of each node and pool. It contacts no node. */
export class TalosConfigs extends Construct {
  readonly secrets: TalosSecrets;
  /** Each fixed node's config, by name, as a sensitive token. */
  readonly nodeConfigs: Readonly<Record<string, string>>;
  /** `https://<host>:6443`. */
  readonly endpoint: string;
  private readonly settings: TerraformLocal;
  private readonly secretPatches?: TerraformLocal;

  constructor(
    scope: Construct,
    id: string,
    readonly props: TalosConfigsProps,
  ) {
    super(scope, id);
    checkProps(this, props, configProblems(props));
    const { patches = [], controlPlanePatches = [], workerPatches = [], extensions = [] } = props;
    this.secrets = new TalosSecrets(this, "secrets", props);
    this.endpoint = `https://${props.endpointHost}:${KUBERNETES_API_PORT}`;
    const cluster = {
      certificateNames: props.certificateNames ?? [],
      cni: props.cni ?? "cilium",
      podCidr: props.podCidr ?? DEFAULT_POD_CIDR,
      serviceCidr: props.serviceCidr ?? DEFAULT_SERVICE_CIDR,
      externalCloudProvider: props.externalCloudProvider ?? false,
      scheduleOnControlPlanes: props.scheduleOnControlPlanes ?? false,
    };
    const userPatches = byRole((role) =>
      asText([...patches, ...(role === "worker" ? workerPatches : controlPlanePatches)]),
    );
    const ourPatches = (role: NodeRole): string | string[] => {
      const always = [...rolePatches(role, cluster), this.installer(extensions)];
      if (!props.metadataHostnames) return asText(always);
      return hcl`concat(${always.map(patchText)}, ${props.metadataHostnames} ? ${[patchText(METADATA_HOSTNAME_PATCH)]} : [])`;
    };
    // In a local, so that a change to the load balancer does not put every config off until apply.
    this.settings = new TerraformLocal(this, "settings", {
      endpoint: this.endpoint,
      patches: byRole(ourPatches),
      user_patches: userPatches,
    });
    if (props.secretPatches) this.secretPatches = this.checkSecretPatches(props.secretPatches);

    const nodes = forEach(
      this.config("node", hcl`each.value.role`, hcl`each.value.type`, hcl`each.value.patches`),
      mapValues(props.nodes, (node) => ({
        role: node.role,
        type: machineType(node.role),
        patches: asText(node.patches ?? []),
      })),
    );
    this.nodeConfigs = mapValues(props.nodes, (_, name) => hcl`${nodes}[${name}].machine_configuration`);
    this.checkUserPatches(userPatches);
  }

  /** The config with which a new instance of a pool joins, labelled and tainted. */
  poolConfig(
    name: string,
    pool: Pick<WorkerPool, "labels" | "spot" | "taints" | "startupTaints" | "extensions" | "gpu">,
    more: readonly ConfigPatch[] = [],
  ): string {
    const patches = [
      ...poolPatches(name, pool),
      ...(pool.extensions ? [this.installer(pool.extensions)] : []),
      ...more,
    ];
    const own = new TerraformLocal(this, `pool_${name}_patches`, asText(patches));
    return hcl`${this.config(`pool_${name}`, "worker", "worker", hcl`${own}`)}.machine_configuration`;
  }

  private config(id: string, role: string, type: string, ownPatches: string): DataTalosMachineConfiguration {
    const { settings } = this;
    const last = this.secretPatches ?? [];
    return this.dataSource(
      id,
      type,
      hcl`concat(${settings}.patches[${role}], ${ownPatches}, ${settings}.user_patches[${role}], ${last})`,
    );
  }

  /**
   * The provider judges patches ahead of a first deploy only if they are constants, and ours may name a load balancer.
   * Given the user's alone, it refuses a misspelt key before anything is built.
   */
  private checkUserPatches(patches: ByRole<string[]>): void {
    for (const role of NODE_ROLES) {
      if (patches[role].length > 0) this.dataSource(`patch_check_${role}`, machineType(role), patches[role]);
    }
  }

  /** Gives the secret patches unchanged, but only once the provider has accepted masked copies of them. */
  private checkSecretPatches(patches: string): TerraformLocal {
    const masked = new MaskedPatches(this, "masked", patches);
    const check = this.dataSource("secret_patch_check", "controlplane", masked.patches);
    // Terraform puts off a data source with a condition whenever anything upstream changes, so a resource has it.
    const syntax = new TerraformData(
      this,
      "secret_patch_syntax",
      {},
      { lifecycle: { precondition: [masked.areReadable] } },
    );
    // This orders the configs after both. With depends_on, they would be put off too.
    return new TerraformLocal(this, "secret_patches", hcl`[${check}.id, ${syntax}.id, ${patches}][2]`);
  }

  private dataSource(id: string, type: string, patches: string | string[]): DataTalosMachineConfiguration {
    return new DataTalosMachineConfiguration(this, id, {
      cluster_name: this.props.clusterName,
      cluster_endpoint: hcl`${this.settings}.endpoint`,
      machine_type: type,
      machine_secrets: this.secrets.machineSecrets,
      talos_version: this.secrets.contract,
      kubernetes_version: bareVersion(this.props.kubernetesVersion),
      config_patches: patches,
    });
  }

  /** The Factory serves a schematic with extensions only once it has been posted there, as Sidero's own has. */
  private installer(extensions: readonly string[]): ConfigPatch {
    const id = schematicId({ extensions });
    const name = `schematic_${id.slice(0, 8)}`;
    if (extensions.length > 0 && !this.node.tryFindChild(name)) {
      new TalosImageFactorySchematic(this, name, { schematic: schematicYaml({ extensions }) });
    }
    const { platform, talosVersion } = this.props;
    return installerPatch(installerImage(platform, upgradeSchematicId(platform, extensions), talosVersion));
  }
}

function machineType(role: NodeRole): string {
  return role === "worker" ? "worker" : "controlplane";
}
