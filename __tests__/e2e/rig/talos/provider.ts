/** Stands in for siderolabs/talos 0.10 and 0.11. It fails at once where the real provider retries until its timeout. */
import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import semver from "semver";
import { parse, stringify } from "yaml";
import type { Behaviour, DataSource, Resource } from "../stand-in/behaviour";
import { readSchema } from "../stand-in/schema";
import { isKnown, UNKNOWN, type Values } from "../stand-in/values";
import { callNode, readKubeconfig } from "./client";
import type { TalosCluster } from "./cluster";
import type { Release } from "./releases";
import * as talosctl from "./talosctl";

/** Calls the node that a resource names, as its credentials allow. */
type Call = (resource: Values, method: string, request?: Values) => Promise<Values[]>;

const APPLY_MODES = ["auto", "reboot", "no_reboot", "staged", "staged_if_needing_reboot"];

const targetKnown = ({ node, endpoint }: Values) => isKnown([node, endpoint]);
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

function machineConfiguration(release: Release): DataSource {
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

function configurationApply(release: Release, call: Call): Resource {
  const resolveMode = async (config: Values, prior: Values | null, text: string) => {
    const mode = config.apply_mode;
    if (mode !== "staged_if_needing_reboot") return typeof mode === "string" ? mode : "auto";
    if (prior?.machine_configuration === text) return prior.resolved_apply_mode;
    const dryRun = { data: Buffer.from(text), mode: "AUTO", dryRun: true };
    // When its dry run fails, the real provider warns and falls back to auto.
    const [answer] = await call({ ...config, ...defaultEndpoint(config) }, "ApplyConfiguration", dryRun).catch(
      () => [],
    );
    return answer?.messages[0].mode === "REBOOT" ? "staged" : "auto";
  };
  const apply = async (planned: Values) => {
    const request = {
      data: Buffer.from(planned.machine_configuration),
      mode: planned.resolved_apply_mode.toUpperCase(),
    };
    await call(planned, "ApplyConfiguration", request);
    return { id: "machine_configuration_apply" };
  };
  const reset = async ({ on_destroy: { graceful, reboot }, ...prior }: Values) => {
    const systemPartitionsToWipe = ["STATE", "EPHEMERAL"].map((label) => ({ label, wipe: true }));
    await call(prior, "Reset", { graceful: graceful ?? true, reboot, systemPartitionsToWipe });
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
    delete: (prior) => (prior.on_destroy?.reset ? reset(prior) : undefined),
  };
}

function bootstrap(call: Call): Resource {
  const state = { id: "machine_bootstrap" };
  return {
    computed: ["endpoint"],
    stable: ["id"],
    plan: ({ config }) => defaultEndpoint(config),
    create: (planned) => call(planned, "Bootstrap").then(() => state),
    import: () => state,
  };
}

/** Whether the certificate in the state ends within the renewal duration, which the stand-in takes in hours only. */
function isDue(prior: Values, duration: string) {
  const { validTo } = new X509Certificate(atob(prior.kubernetes_client_configuration.client_certificate));
  return Date.parse(validTo) < Date.now() + parseFloat(duration) * 3_600_000;
}

function kubeconfig(call: Call): Resource {
  const unknown = { host: UNKNOWN, ca_certificate: UNKNOWN, client_certificate: UNKNOWN, client_key: UNKNOWN };
  const fetch = async (planned: Values) => {
    const text = readKubeconfig(await call(planned, "Kubeconfig"));
    const { clusters, users } = parse(text);
    return {
      id: clusters[0].name,
      kubeconfig_raw: text,
      kubernetes_client_configuration: {
        host: clusters[0].cluster.server,
        ca_certificate: clusters[0].cluster["certificate-authority-data"],
        client_certificate: users[0].user["client-certificate-data"],
        client_key: users[0].user["client-key-data"],
      },
    };
  };
  return {
    computed: ["endpoint"],
    defaults: { certificate_renewal_duration: "720h" },
    stable: ["id", "kubeconfig_raw", "kubernetes_client_configuration"],
    plan: ({ config, prior, planned }) => ({
      ...defaultEndpoint(config),
      ...(prior && targetKnown(config) && isDue(prior, planned.certificate_renewal_duration)
        ? { kubeconfig_raw: UNKNOWN, kubernetes_client_configuration: unknown }
        : {}),
    }),
    create: fetch,
    update: (planned) => (planned.kubeconfig_raw === UNKNOWN ? fetch(planned) : {}),
  };
}

const postSchematic =
  ({ factory }: TalosCluster) =>
  (planned: Values) => ({ id: factory.register(planned.schematic ?? "").id });

export function talosProvider(release: Release, cluster: TalosCluster): Behaviour {
  // Waiting for the machines takes the place of the real provider's retries.
  const call: Call = (...args) => cluster.connected().then(() => callNode(...args));
  return {
    schema: readSchema(`terraform-provider-talos-${release.schema}`),
    resources: {
      talos_machine_secrets: machineSecrets(release),
      talos_machine_configuration_apply: configurationApply(release, call),
      talos_machine_bootstrap: bootstrap(call),
      talos_cluster_kubeconfig: kubeconfig(call),
      talos_image_factory_schematic: { create: postSchematic(cluster), update: postSchematic(cluster) },
    },
    dataSources: {
      talos_machine_configuration: machineConfiguration(release),
      talos_client_configuration: clientConfiguration,
    },
  };
}
