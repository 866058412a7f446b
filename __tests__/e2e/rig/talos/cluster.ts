import { isDeepStrictEqual } from "node:util";
import { parseAllDocuments } from "yaml";
import type { Kubernetes } from "../kubernetes/kubernetes";
import type { Values } from "../stand-in/values";
import { validateConfig, type TalosMode } from "./talosctl";

export interface TalosCall {
  call: "apply" | "bootstrap" | "kubeconfig" | "reset";
  node: string;
  endpoint: string;
  /** For an apply: the mode sent to the node, the config, and whether the node rebooted for it. */
  mode?: string;
  config?: string;
  rebooted?: boolean;
}

/** The machine at an address, if there is one. Without a config it waits in maintenance mode. */
export type FindMachine = (address: string) => Promise<{ id: string; bootConfig?: string } | undefined>;

type Target = Pick<TalosCall, "node" | "endpoint">;

export const configDocuments = (config: string): Values[] => parseAllDocuments(config).map((doc) => doc.toJS());

const mainDocument = (config: string) => configDocuments(config).find((doc) => doc?.version === "v1alpha1")!;

/** What Talos 1.12 changes on a running node, besides `debug`, `cluster` and every other document. */
const LIVE_MACHINE = `ca acceptedCAs time certSANs install network sysfs sysctls logging controlPlane kubelet kernel
  registries pods seccompProfiles nodeAnnotations nodeLabels nodeTaints`.split(/\s+/);
const LIVE_FEATURES = ["kubernetesTalosAPIAccess", "kubePrism", "hostDNS", "imageCache", "nodeAddressSortAlgorithm"];

function fixedAtBoot(config: string) {
  const without = (object: Values | undefined, keys: string[]) =>
    Object.fromEntries(Object.entries(object ?? {}).filter(([key]) => !keys.includes(key)));
  const document = mainDocument(config);
  return [
    without(document, ["debug", "cluster", "machine"]),
    without(document.machine, [...LIVE_MACHINE, "features"]),
    without(document.machine?.features, LIVE_FEATURES),
  ];
}

/** The nodes behind the Talos API. Where the real provider retries until its timeout, these fail at once. */
export class TalosCluster {
  /** Every call that changed a node or fetched a kubeconfig, in order. */
  readonly calls: TalosCall[] = [];
  /** Makes the kubeconfig's certificate due for renewal, until an apply renews it. */
  kubeconfigDue = false;
  private readonly applied = new Map<string, string | undefined>();
  private readonly bootstrapped = new Set<string>();

  constructor(
    readonly mode: TalosMode,
    private readonly kubernetes: Kubernetes,
    private readonly findMachine: FindMachine,
  ) {}

  /** The config that a node runs. A staged one does not count. */
  async runningConfig(node: string) {
    const { id, bootConfig } = await this.machine(node);
    return this.applied.has(id) ? this.applied.get(id) : bootConfig;
  }

  async needsReboot(node: string, config: string) {
    const running = await this.runningConfig(node);
    return running !== undefined && !isDeepStrictEqual(fixedAtBoot(running), fixedAtBoot(config));
  }

  async apply(target: Target, mode: string, config: string) {
    await validateConfig(config, this.mode);
    const needsReboot = await this.needsReboot(target.node, config);
    if (needsReboot && mode === "no_reboot") {
      throw new Error("InvalidArgument: this config change can't be applied in immediate mode");
    }
    if (mode !== "staged") this.applied.set((await this.machine(target.node)).id, config);
    const rebooted = mode === "reboot" || (mode === "auto" && needsReboot);
    this.calls.push({ call: "apply", ...target, mode, config, rebooted });
  }

  async bootstrap(target: Target) {
    const cluster = await this.controlPlane(target.node);
    if (this.bootstrapped.has(cluster.id)) throw new Error("AlreadyExists: etcd data directory is not empty");
    this.bootstrapped.add(cluster.id);
    this.calls.push({ call: "bootstrap", ...target });
    await this.kubernetes.boot(cluster.apiServer.image.split(":").at(-1));
  }

  /** Gives the cluster's name and an administrator's new credentials. */
  async kubeconfig(target: Target) {
    const cluster = await this.controlPlane(target.node);
    if (!this.bootstrapped.has(cluster.id)) throw new Error("FailedPrecondition: the cluster is not bootstrapped");
    this.calls.push({ call: "kubeconfig", ...target });
    this.kubeconfigDue = false;
    return { name: cluster.clusterName as string, credentials: await this.kubernetes.newCredentials() };
  }

  async reset(target: Target) {
    this.applied.set((await this.machine(target.node)).id, undefined);
    this.calls.push({ call: "reset", ...target });
  }

  private async machine(node: string) {
    const machine = await this.findMachine(node);
    if (!machine) throw new Error(`Unavailable: no machine runs at ${node}`);
    return machine;
  }

  /** The `cluster` section of a control plane's config. */
  private async controlPlane(node: string): Promise<Values> {
    const config = await this.runningConfig(node);
    if (!config) throw new Error(`Unavailable: ${node} has no machine config yet`);
    const { machine, cluster } = mainDocument(config);
    if (machine.type !== "controlplane") throw new Error(`FailedPrecondition: ${node} is not a control plane`);
    return cluster;
  }
}
