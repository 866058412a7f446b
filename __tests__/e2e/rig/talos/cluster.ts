import { isDeepStrictEqual } from "node:util";
import { parseAllDocuments } from "yaml";
import type { Kubernetes } from "../kubernetes/kubernetes";
import type { Values } from "../stand-in/values";
import { validateConfig, type TalosMode } from "./talosctl";

export interface TalosCall {
  /** "start" is no call: a Proxmox VM was switched on. */
  call: "start" | "apply" | "bootstrap" | "kubeconfig" | "reset";
  node: string;
  endpoint: string;
  /** For an apply: the mode sent to the node, the config, and whether the node rebooted for it. */
  mode?: string;
  config?: string;
  rebooted?: boolean;
}

export interface Machine {
  id: string;
  /** Without one it waits in maintenance mode. */
  bootConfig?: string;
  /** Set if it has this address only before, or only after, it gets a config. */
  only?: "maintenance" | "configured";
  /** In maintenance mode it answers a dry run truly, as Talos does from 1.13. */
  trueDryRun?: boolean;
}

/** The machine at an address, if there is one. */
export type FindMachine = (address: string) => Promise<Machine | undefined>;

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
    return this.configOf(await this.machine(node));
  }

  /** What a dry run says. In maintenance mode Talos 1.12 leaves the answer's mode at zero, which stands for "reboot". */
  async needsReboot(node: string, config: string) {
    const machine = await this.machine(node);
    const running = this.configOf(machine);
    if (running === undefined) return !machine.trueDryRun;
    return !isDeepStrictEqual(fixedAtBoot(running), fixedAtBoot(config));
  }

  async apply(target: Target, mode: string, config: string) {
    await validateConfig(config, this.mode);
    const inMaintenance = (await this.runningConfig(target.node)) === undefined;
    if (inMaintenance && ["staged", "no_reboot"].includes(mode)) {
      throw new Error(`Unimplemented: apply configuration --mode='${mode}' is not supported in maintenance mode`);
    }
    const needsReboot = !inMaintenance && (await this.needsReboot(target.node, config));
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

  private configOf({ id, bootConfig }: Machine) {
    return this.applied.has(id) ? this.applied.get(id) : bootConfig;
  }

  private async machine(node: string) {
    const machine = await this.findMachine(node);
    const elsewhere = machine?.only === (machine && this.configOf(machine) ? "maintenance" : "configured");
    if (!machine || elsewhere) throw new Error(`Unavailable: no machine runs at ${node}`);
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
