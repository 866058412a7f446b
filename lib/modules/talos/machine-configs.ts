import { TerraformLocal } from "cdktf";
import { Construct } from "constructs";
import { mapValues } from "../../core/collections";
import { DEFAULT_POD_CIDR, DEFAULT_SERVICE_CIDR, KUBERNETES_API_PORT } from "../../core/kubernetes";
import { clusterNameRule } from "../../core/names";
import {
  byRole,
  noControlPlaneRule,
  NODE_ROLES,
  nodeNameProblems,
  type ByRole,
  type NodeRole,
  type Nodes,
} from "../../core/nodes";
import { oidcProblems } from "../../core/oidc";
import { concealed, eachField, eachItem, problem, under, type Problem } from "../../core/problems";
import { bareVersion, versionProblems } from "../../core/versions";
import { exportedSecret } from "../../terraform/across-stacks";
import { hcl, literal } from "../../terraform/expressions";
import { MaskedPatches } from "../../terraform/masked-patches";
import { forEach } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import type { Protected } from "../../terraform/protection";
import { DataTalosMachineConfiguration, TalosImageFactorySchematic } from "../../terraform/providers/talos";
import { TerraformData } from "../../terraform/providers/terraform-data";
import { POOL_AT_SYNTH, type WorkerPool } from "../pools/pool";
import {
  assemblePatches,
  patchesOnly,
  patchProblems,
  type ClusterPatchSettings,
  type MachineSettings,
  type NodeCustomization,
  type NodeHardware,
  type PatchLayers,
  type PoolSettings,
} from "./assembler";
import { ownedSettingRule } from "./checks";
import { patchRule, patchText, type ConfigPatch } from "./config-patch";
import { dnsForwardingPatch, METADATA_HOSTNAME_PATCH } from "./patches";
import { podCidrRule, serviceCidrRule } from "./ranges";
import {
  extensionRule,
  isPlain,
  kernelArgRule,
  schematicId,
  schematicYaml,
  type Schematic,
  type TalosPlatform,
} from "./schematic";
import { TalosSecrets } from "./secrets";
import { issuerFlag, issuerPatches, withIssuers, type TokenIssuers } from "./token-issuers";

export interface ConfiguredNode extends NodeCustomization {
  readonly hardware?: NodeHardware;
  readonly patches?: readonly ConfigPatch[];
  readonly overrides?: readonly ConfigPatch[];
}

/** A pool as `Asg` takes it, with the patches that are applied after the cluster's. Its types and sizes are ignored. */
export type ConfiguredPool = PoolSettings & Partial<WorkerPool> & { readonly patches?: readonly ConfigPatch[] };

export interface TalosConfigsProps extends ClusterPatchSettings, Protected {
  readonly clusterName: string;
  readonly platform: TalosPlatform;
  readonly talosVersion: string;
  readonly kubernetesVersion: string;
  /** The host at which everyone reaches the Kubernetes API. */
  readonly endpointHost: string;
  /**
   * The fixed nodes. A node's `patches` are applied before the cluster's, right after those that are derived from its
   * hardware, and its `overrides` are applied after the cluster's.
   */
  readonly nodes: Nodes<ConfiguredNode>;
  /** Official system extensions, for the installer image. @default none */
  readonly extensions?: readonly string[];
  /** Further kernel arguments, for the installer image. @default none */
  readonly kernelArgs?: readonly string[];
  /**
   * Whether `forwardDnsToHost` applies to immutable pools too. It may be a token. Turning it on replaces their nodes.
   * @default true
   */
  readonly immutablePoolsFollowDns?: boolean | string;
  /**
   * On AWS, whether nodes take their names from the instance metadata instead of DHCP. It may be a token. Turning it on
   * can rename a running node.
   * @default false
   */
  readonly metadataHostnames?: boolean | string;
  /**
   * A token for a list of patches that are applied last, such as a sensitive variable's.
   * @default none
   */
  readonly secretPatches?: string;
  /** The issuers of service account tokens. @default Talos's own */
  readonly tokenIssuers?: TokenIssuers;
}

function configProblems(props: TalosConfigsProps): Problem[] {
  const { podCidr = DEFAULT_POD_CIDR, serviceCidr = DEFAULT_SERVICE_CIDR } = props;
  return [
    ...problem(["clusterName"], clusterNameRule(props.clusterName)),
    ...versionProblems(props),
    ...problem(["nodes"], noControlPlaneRule(props.nodes)),
    ...under(["nodes"], nodeNameProblems(props.nodes)),
    ...eachField({ podCidr: podCidrRule(podCidr), serviceCidr: serviceCidrRule(serviceCidr) }),
    ...eachItem(["extensions"], props.extensions, extensionRule),
    ...eachItem(["kernelArgs"], props.kernelArgs, kernelArgRule),
    ...(props.oidc ? under(["oidc"], oidcProblems(props.oidc)) : []),
    ...concealed(patchProblems(props, patchRule)),
    ...concealed(
      NODE_ROLES.flatMap((role) => patchProblems(props, (patch) => ownedSettingRule(props, role)(patch), role)),
    ),
  ];
}

const asText = (patches: readonly ConfigPatch[]): string[] => literal(patches.map(patchText));

/** A cluster's secrets and the machine config of each node and pool. The construct connects to no node. */
export class TalosConfigs extends Construct {
  readonly secrets: TalosSecrets;
  /** Each fixed node's config, by name, as a sensitive token. */
  readonly nodeConfigs: Readonly<Record<string, string>>;
  /** The URL of the Kubernetes API: `https://<host>:6443`. */
  readonly endpoint: string;
  /** The posted schematics. An image with extensions can be downloaded only once its schematic is among them. */
  readonly schematics: TalosImageFactorySchematic[] = [];
  private readonly settings: TerraformLocal;
  private readonly secretPatches?: TerraformLocal;
  private readonly generated: DataTalosMachineConfiguration;

  constructor(
    scope: Construct,
    id: string,
    readonly props: TalosConfigsProps,
  ) {
    super(scope, id);
    checkProps(this, props, () => configProblems(props), [
      "cni",
      "extensions",
      "kernelArgs",
      "talosVersion",
      "certificateNames.#",
      "nodes.*.role",
      "nodes.*.hardware.network.links.address",
      ...["nodes", "patches", "controlPlanePatches", "workerPatches"].map((name) => `${name}.[]`),
    ]);
    this.secrets = new TalosSecrets(this, "secrets", props);
    this.endpoint = `https://${props.endpointHost}:${KUBERNETES_API_PORT}`;
    this.postSchematic(props);
    const layers = byRole((role) => this.assemble({ role }));
    const userPatches = byRole((role) => asText([...patchesOnly(layers[role].mesh), ...layers[role].user]));
    const ourPatches = (role: NodeRole): string | string[] => {
      const always = patchesOnly(layers[role].role);
      if (!props.metadataHostnames) return asText(always);
      return hcl`concat(${always.map(patchText)}, ${props.metadataHostnames} ? ${[patchText(METADATA_HOSTNAME_PATCH)]} : [])`;
    };
    // The settings are in a local, so that a change to the load balancer does not defer every config until apply.
    this.settings = new TerraformLocal(this, "settings", {
      endpoint: this.endpoint,
      patches: byRole(ourPatches),
      user_patches: userPatches,
    });
    if (props.secretPatches) this.secretPatches = this.checkSecretPatches(props.secretPatches);

    const ofNodes = mapValues(props.nodes, ({ role, hardware, labels, taints, patches = [], overrides }) => {
      const { machine, last } = this.assemble({ role, ...hardware, labels, taints, patches: overrides });
      return {
        role,
        type: machineType(role),
        patches: asText([...patchesOnly(machine), ...patches]),
        last: asText(last),
      };
    });
    const hasLast = Object.values(ofNodes).some(({ last }) => last.length > 0);
    const issuers = props.tokenIssuers?.all;
    // These locals keep a change of the issuers from deferring the workers' configs until apply.
    const ofIssuers =
      issuers &&
      new TerraformLocal(this, "issuer_patches", { "control-plane": issuerPatches(issuers), worker: hcl`[]` });
    const flag = issuers && new TerraformLocal(this, "issuer_flag", issuerFlag(issuers, this.endpoint));
    const before = ofIssuers ? hcl`${ofIssuers}[each.value.role], each.value.patches` : hcl`each.value.patches`;
    this.generated = forEach(
      this.config("node", hcl`each.value.role`, hcl`each.value.type`, before, hasLast && hcl`each.value.last`),
      mapValues(ofNodes, ({ last, ...node }) => ({ ...node, ...(hasLast && { last }) })),
    );
    this.nodeConfigs = mapValues(props.nodes, ({ role }, name) => {
      const config = this.generatedFor(name);
      return exportedSecret(
        this,
        `node_${name}`,
        flag && role === "control-plane" ? withIssuers(config, flag) : config,
      );
    });
    this.checkUserPatches(userPatches);
  }

  /** Returns the config with which a new instance of a pool joins, including the pool's labels and taints. */
  poolConfig(name: string, pool: ConfiguredPool, more: readonly ConfigPatch[] = []): string {
    const again =
      this.node.tryFindChild(`pool_${name}`) && "has a config already; keep the first result, or choose another name";
    checkProps(this, { name, ...pool }, problem(["name"], again), ["name", ...POOL_AT_SYNTH]);
    const { extensions, kernelArgs } = this.props;
    this.postSchematic({ extensions: pool.extensions ?? extensions, kernelArgs: pool.kernelArgs ?? kernelArgs });
    return this.workerConfig(`pool_${name}`, this.props, { ...pool, name }, more);
  }

  /** Returns a pool's config without `kubeletCertificates` and `ecr`, or undefined if the cluster has neither. */
  essentialPoolConfig(name: string, pool: ConfiguredPool): string | undefined {
    if (!this.props.kubeletCertificates && !this.props.ecr) return undefined;
    const settings = { ...this.props, kubeletCertificates: false, ecr: false };
    return this.workerConfig(`essential_pool_${name}`, settings, { ...pool, name });
  }

  /** Returns the config that a control plane would have with this list of issuers. */
  configWithIssuers(name: string, issuers: string): string {
    return withIssuers(this.generatedFor(name), issuerFlag(issuers, this.endpoint));
  }

  private generatedFor(name: string): string {
    return hcl`${this.generated}[${name}].machine_configuration`;
  }

  private workerConfig(
    id: string,
    settings: TalosConfigsProps,
    pool: ConfiguredPool & { readonly name: string },
    more: readonly ConfigPatch[] = [],
  ): string {
    const { forwardDnsToHost, immutablePoolsFollowDns: follows = true } = settings;
    const { machine, last } = assemblePatches(settings, { role: "worker", pool, patches: pool.patches }, settings);
    const local = (part: string, patches: readonly ConfigPatch[]): string =>
      hcl`${new TerraformLocal(this, `${id}_${part}`, asText(patches))}`;
    const own = local("patches", [...patchesOnly(machine), ...more]);
    // Putting Talos's default back leaves the config byte for byte as it was, so no node is replaced.
    const mayKeepDns = pool.isImmutable && forwardDnsToHost === false && follows !== true;
    const before = mayKeepDns ? hcl`${own}, ${follows} ? [] : ${[patchText(dnsForwardingPatch(true))]}` : own;
    const config = this.config(id, "worker", "worker", before, last.length > 0 && local("last", last));
    return exportedSecret(this, id, hcl`${config}.machine_configuration`);
  }

  private assemble(machine: MachineSettings): PatchLayers {
    return assemblePatches(this.props, machine, this.props);
  }

  /** `before` and `after` are the machine's own patches, on either side of the user's patches for its role. */
  private config(
    id: string,
    role: string,
    type: string,
    before: string,
    after: string | false,
  ): DataTalosMachineConfiguration {
    const { settings } = this;
    const secret = this.secretPatches ?? [];
    const last = after ? hcl`${after}, ${secret}` : secret;
    return this.dataSource(
      id,
      type,
      hcl`concat(${settings}.patches[${role}], ${before}, ${settings}.user_patches[${role}], ${last})`,
    );
  }

  /**
   * Has the provider validate the user's patches alone, so that a misspelt key fails before anything is built. Before a
   * first deploy it validates only constant patches, and the built-in ones may refer to a load balancer.
   */
  private checkUserPatches(patches: ByRole<string[]>): void {
    for (const role of NODE_ROLES) {
      if (patches[role].length > 0) this.dataSource(`patch_check_${role}`, machineType(role), patches[role]);
    }
  }

  /** Returns the secret patches unchanged, but only once the provider has accepted masked copies of them. */
  private checkSecretPatches(patches: string): TerraformLocal {
    const masked = new MaskedPatches(this, "masked", patches);
    const check = this.dataSource("secret_patch_check", "controlplane", masked.patches);
    // A resource holds the condition, as Terraform defers a data source that has one whenever a dependency changes.
    const syntax = new TerraformData(
      this,
      "secret_patch_syntax",
      {},
      { lifecycle: { precondition: [masked.areReadable] } },
    );
    // These references order the configs after both checks. `depends_on` would also defer the configs until apply.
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

  /** Posts a schematic to the Image Factory, which serves only posted ones. Sidero's own is there. */
  private postSchematic(schematic: Schematic): void {
    const name = `schematic_${schematicId(schematic).slice(0, 8)}`;
    if (isPlain(schematic) || this.node.tryFindChild(name)) return;
    this.schematics.push(new TalosImageFactorySchematic(this, name, { schematic: literal(schematicYaml(schematic)) }));
  }
}

function machineType(role: NodeRole): string {
  return role === "worker" ? "worker" : "controlplane";
}
