/** Plays siderolabs/talos 0.10 and 0.11. */
import { readFileSync } from "node:fs";
import semver from "semver";
import { stringify } from "yaml";
import { kubeconfigText } from "../kubernetes/kubernetes";
import type { Behaviour, DataSource, Resource } from "../stand-in/behaviour";
import { readSchema } from "../stand-in/schema";
import { isKnown, UNKNOWN, type Values } from "../stand-in/values";
import type { TalosCluster } from "./cluster";
import * as talosctl from "./talosctl";

/** Each release's defaults come from the Talos library it is built on. */
const RELEASES = [
  { version: "0.11.0", schema: "v0.11", contract: "v1.13", kubernetes: "1.36.0" },
  { version: "0.10.1", schema: "v0.10", contract: "v1.12", kubernetes: "1.35.0" },
];
type Release = (typeof RELEASES)[number];

const APPLY_MODES = ["auto", "reboot", "no_reboot", "staged", "staged_if_needing_reboot"];

const target = ({ node, endpoint }: Values) => ({ node, endpoint });
const targetKnown = (config: Values) => isKnown(target(config));
const defaultEndpoint = (config: Values) => (targetKnown(config) ? { endpoint: config.endpoint ?? config.node } : {});

function checkOneOf(config: Values, name: string, allowed: string[]) {
  if (typeof config[name] !== "string" || allowed.includes(config[name])) return;
  throw new Error(`Attribute ${name} value must be one of: ${allowed.join(", ")}`);
}

function machineSecrets(release: Release): Resource {
  const fromBundle = async (bundle: string) => ({
    id: "machine_secrets",
    machine_secrets: talosctl.toMachineSecrets(bundle),
    client_configuration: await talosctl.generateClient(bundle),
  });
  return {
    computed: ["talos_version"],
    stable: ["id"],
    plan: ({ config, planned }) =>
      config.talos_version === null && planned.talos_version === UNKNOWN ? { talos_version: release.contract } : {},
    replacedBy: (prior, { talos_version: next }) =>
      isKnown(next) && semver.lt(semver.coerce(next)!, semver.coerce(prior.talos_version)!) ? ["talos_version"] : [],
    create: async (planned) => fromBundle(await talosctl.generateSecrets(planned.talos_version)),
    update: (planned, prior) => ({ ...prior, talos_version: planned.talos_version }),
    import: async (file) => ({ ...(await fromBundle(readFileSync(file, "utf8"))), talos_version: "v1.3" }),
  };
}

function machineConfiguration(release: Release, cluster: TalosCluster): DataSource {
  return {
    async validate(config) {
      checkOneOf(config, "machine_type", ["controlplane", "worker"]);
      if (isKnown(config.config_patches)) await talosctl.loadPatches(config.config_patches ?? []);
    },
    async read(config) {
      const versions = {
        talos_version: config.talos_version ?? release.contract,
        kubernetes_version: config.kubernetes_version ?? release.kubernetes,
      };
      const installer = `ghcr.io/siderolabs/installer:${release.contract}.0`;
      const text = await talosctl.generateConfig({ ...config, ...versions }, installer);
      // Stricter than the real provider: user data reaches a node without passing through an apply.
      await talosctl.validateConfig(text, cluster.mode);
      return { ...versions, id: config.cluster_name, machine_configuration: text };
    },
  };
}

const clientConfiguration: DataSource = {
  read({ cluster_name: name, client_configuration: client, endpoints, nodes }) {
    const context = {
      endpoints: endpoints ?? [],
      nodes: nodes?.length ? nodes : undefined,
      ca: client.ca_certificate,
      crt: client.client_certificate,
      key: client.client_key,
    };
    const talosconfig = { context: name, contexts: { [name]: context } };
    return { id: name, talos_config: stringify(talosconfig, { indent: 4, lineWidth: 0 }) };
  },
};

function configurationApply(release: Release, cluster: TalosCluster): Resource {
  const resolveMode = async ({ apply_mode: mode, node }: Values, prior: Values | null, text: string) => {
    if (mode !== "staged_if_needing_reboot") return typeof mode === "string" ? mode : "auto";
    if (prior?.machine_configuration === text) return prior.resolved_apply_mode;
    // When its dry run fails, the real provider warns and falls back to auto.
    return (await cluster.needsReboot(node, text).catch(() => false)) ? "staged" : "auto";
  };
  const apply = async (planned: Values) => {
    await cluster.apply(target(planned), planned.resolved_apply_mode, planned.machine_configuration);
    return { id: "machine_configuration_apply" };
  };
  return {
    computed: ["endpoint"],
    defaults: { apply_mode: "auto" },
    stable: release.schema === "v0.10" ? ["id"] : ["id", "machine_configuration", "machine_configuration_hash"],
    validate: (config) => checkOneOf(config, "apply_mode", APPLY_MODES),
    async plan({ config, prior }) {
      // 0.10 takes a list that is unknown as a whole for an empty one.
      const patches = config.config_patches === UNKNOWN && release.schema === "v0.10" ? [] : config.config_patches;
      const input = config.machine_configuration_input;
      if (!targetKnown(config) || !isKnown([input, patches])) return defaultEndpoint(config);
      const text = await talosctl.patchConfig(input, patches?.filter(Boolean) ?? []);
      return {
        ...defaultEndpoint(config),
        machine_configuration: text,
        machine_configuration_hash: talosctl.sha256(text),
        resolved_apply_mode: await resolveMode(config, prior, text),
      };
    },
    create: apply,
    update: apply,
    delete: (prior) => (prior.on_destroy?.reset ? cluster.reset(target(prior)) : undefined),
  };
}

function bootstrap(cluster: TalosCluster): Resource {
  const state = { id: "machine_bootstrap" };
  return {
    computed: ["endpoint"],
    stable: ["id"],
    plan: ({ config }) => defaultEndpoint(config),
    create: (planned) => cluster.bootstrap(target(planned)).then(() => state),
    import: () => state,
  };
}

function kubeconfig(cluster: TalosCluster): Resource {
  const unknown = { host: UNKNOWN, ca_certificate: UNKNOWN, client_certificate: UNKNOWN, client_key: UNKNOWN };
  const fetch = async (planned: Values) => {
    const { name, credentials } = await cluster.kubeconfig(target(planned));
    return {
      id: name,
      kubeconfig_raw: kubeconfigText(name, credentials),
      kubernetes_client_configuration: credentials,
    };
  };
  return {
    computed: ["endpoint"],
    defaults: { certificate_renewal_duration: "720h" },
    stable: ["id", "kubeconfig_raw", "kubernetes_client_configuration"],
    plan: ({ config, prior }) => ({
      ...defaultEndpoint(config),
      ...(prior && cluster.kubeconfigDue && targetKnown(config)
        ? { kubeconfig_raw: UNKNOWN, kubernetes_client_configuration: unknown }
        : {}),
    }),
    create: fetch,
    update: (planned) => (planned.kubeconfig_raw === UNKNOWN ? fetch(planned) : {}),
  };
}

/** The Image Factory hashes its own serialization, so this id is the real one only for YAML already in that form. */
const schematicId = (planned: Values) => ({ id: talosctl.sha256(planned.schematic || "customization: {}\n") });

export function talosProvider(constraint: string, cluster: TalosCluster): Behaviour {
  const release = RELEASES.find(({ version }) => semver.satisfies(version, constraint.replaceAll(",", " ")));
  if (!release) throw new Error(`The rig has no stand-in for the talos provider ${constraint}.`);
  return {
    schema: readSchema(`terraform-provider-talos-${release.schema}`),
    resources: {
      talos_machine_secrets: machineSecrets(release),
      talos_machine_configuration_apply: configurationApply(release, cluster),
      talos_machine_bootstrap: bootstrap(cluster),
      talos_cluster_kubeconfig: kubeconfig(cluster),
      talos_image_factory_schematic: { create: schematicId, update: schematicId },
    },
    dataSources: {
      talos_machine_configuration: machineConfiguration(release, cluster),
      talos_client_configuration: clientConfiguration,
    },
  };
}
