import { EC2 } from "@aws-sdk/client-ec2";
import { randomUUID } from "node:crypto";
import { stringify } from "yaml";
import type { Moto } from "../aws/moto";
import { instances, readUserData } from "../aws/user-data";
import type { Kubernetes } from "../kubernetes/kubernetes";
import { ConfigGenerator } from "../talos/generator";
import { configOf, matches, type Labels, type MachineSet, type Template } from "./files";
import { launched } from "./instances";

const document = (kind: string, fields: object) => stringify({ apiVersion: "v1alpha1", kind, ...fields });

/** In the form that `omnictl jointoken machine-config` prints. */
export const JOIN_CONFIG = [
  document("SideroLinkConfig", { apiUrl: "https://omni.invalid:8090?jointoken=rig-join-token" }),
  document("EventSinkConfig", { endpoint: "[fdae:41e4:649b:9303::1]:8091" }),
  document("KmsgLogConfig", { name: "omni-kmsg", url: "tcp://[fdae:41e4:649b:9303::1]:8092" }),
].join("---\n");

export interface Machine {
  /** Its id in Omni. */
  uuid: string;
  /** Its instance's tags at the time that it joined. */
  tags: Labels;
  connected: boolean;
  /** The id of its machine set. */
  set?: string;
  /** The Talos that it runs, once it is in a cluster. */
  talosVersion?: string;
  /** A test may cut a running machine off, or add one whose instance is in another account. */
  cutOff?: boolean;
  elsewhere?: boolean;
}

/** Omni's state. Its machines are moto's instances, and its one cluster is the rig's API server. */
export class Omni {
  readonly classes: Record<string, string[]> = {};
  /** Each cluster's labels. A test may add somebody else's. */
  readonly clusters: Record<string, Labels> = {};
  /** By instance id. */
  readonly machines: Record<string, Machine> = {};
  /** By id, each with the config that its machines get. */
  sets: Record<string, MachineSet & { cluster: string; config: string }> = {};
  template?: Template;
  /** Why a Talos upgrade stands still, in Omni's words. */
  upgradeStep = "";
  private readonly tokens = new Set<string>();
  private readonly generator = new ConfigGenerator();
  private host?: string;

  /** `trust` is given the certificate authority of the Kubernetes proxy, whose real certificate is a public one. */
  constructor(
    private readonly moto: Moto,
    private readonly kubernetes: Kubernetes,
    private readonly trust: (pem: string) => void,
  ) {}

  labelsOf({ tags, connected, set }: Machine): Labels {
    const cluster = set && this.sets[set]?.cluster;
    return {
      ...tags,
      "omni.sidero.dev/platform": "aws",
      [`omni.sidero.dev/${connected ? "connected" : "disconnected"}`]: "",
      ...(cluster && { "omni.sidero.dev/cluster": cluster }),
    };
  }

  membersOf(set: string) {
    return Object.values(this.machines).filter((machine) => machine.set === set);
  }

  /** Takes in new instances, notices those that no longer run, fills the machine sets and upgrades them. */
  async reconcile() {
    const live = await instances(new EC2(this.moto.config));
    if (live.some(({ InstanceId }) => !this.machines[InstanceId!])) {
      const joining = (await readUserData(this.moto)).filter(({ text }) => text === JOIN_CONFIG).map(({ id }) => id);
      for (const { id, tags, metadata } of await launched(this.moto)) {
        const visible = metadata?.InstanceMetadataTags === "enabled" ? tags : {};
        if (joining.includes(id)) this.machines[id] ??= { uuid: randomUUID(), tags: visible, connected: true };
      }
    }
    for (const [id, machine] of Object.entries(this.machines)) {
      const runs = live.some(({ InstanceId, State }) => InstanceId === id && State?.Name === "running");
      machine.connected = (runs || Boolean(machine.elsewhere)) && !machine.cutOff;
      if (machine.set || !machine.connected) continue;
      machine.set = Object.entries(this.sets).find(
        ([set, { machineClass }]) =>
          (machineClass.size === "unlimited" || this.membersOf(set).length < machineClass.size) &&
          this.classes[machineClass.name]!.some((selector) => matches(selector, this.labelsOf(machine))),
      )?.[0];
    }
    this.upgrade();
  }

  /**
   * Each machine set may upgrade one machine at a time, less the number of machines in the whole cluster that are not
   * ready. A disconnected machine is never ready.
   */
  private upgrade() {
    const wanted = this.template?.talos.version;
    const members = Object.keys(this.sets).flatMap((set) => this.membersOf(set));
    const quota = 1 - members.filter(({ connected }) => !connected).length;
    for (const machine of members) if (quota > 0 || !machine.talosVersion) machine.talosVersion = wanted;
    const isDone = members.every(({ talosVersion }) => talosVersion === wanted);
    this.upgradeStep = isDone ? "" : "waiting for the cluster to be ready";
  }

  /** A machine that is not there counts as deleted. */
  deleteLink(uuid: string) {
    const [id] = Object.entries(this.machines).find(([, machine]) => machine.uuid === uuid) ?? [];
    if (id) Reflect.deleteProperty(this.machines, id);
  }

  async sync(template: Template) {
    const { name: cluster } = template;
    const wanted: Omni["sets"] = {};
    for (const set of template.sets) {
      const { name } = set.machineClass;
      if (!this.classes[name]) throw new Error(`machine class with name "${name}" doesn't exist`);
      wanted[`${cluster}-${set.name}`] = { ...set, cluster, config: await configOf(this.generator, template, set) };
    }
    for (const id of Object.keys(this.sets)) if (!wanted[id]) this.deleteSet(id);
    [this.sets, this.template, this.clusters[cluster]] = [wanted, template, template.labels];
    await this.reconcile();
    if (this.membersOf(`${cluster}-control-planes`).length === 0) throw new Error("rig: no control plane has joined");
    this.kubernetes.version = template.kubernetes.version;
    if (this.host) return;
    await this.kubernetes.boot(template.kubernetes.version);
    this.kubernetes.admitsToken = (token) => this.tokens.has(token);
    const { host, ca_certificate } = await this.kubernetes.newCredentials();
    this.host = host;
    this.trust(atob(ca_certificate));
  }

  /** Fails at once where Omni would wait for a machine that it cannot reset. */
  deleteSet(id: string) {
    const members = this.membersOf(id);
    if (members.some(({ connected }) => !connected)) throw new Error(`rig: ${id} would wait for a terminated machine`);
    for (const machine of members) delete machine.set;
    Reflect.deleteProperty(this.sets, id);
  }

  deleteClass(id: string) {
    if (Object.values(this.sets).some(({ machineClass }) => machineClass.name === id)) {
      throw new Error("can not delete the machine class as it is still in use by machine sets");
    }
    Reflect.deleteProperty(this.classes, id);
  }

  async deleteCluster(name: string, withDisconnected: boolean) {
    for (const [id, { connected, set }] of Object.entries(this.machines)) {
      if (withDisconnected && set && !connected) Reflect.deleteProperty(this.machines, id);
    }
    for (const id of Object.keys(this.sets)) this.deleteSet(id);
    Reflect.deleteProperty(this.clusters, name);
    this.host = undefined;
    await this.kubernetes.stop();
  }

  /** A service account's: a token, and no certificate authority. */
  kubeconfig(name: string) {
    if (!this.clusters[name] || !this.host) throw new Error(`cluster not found: "${name}"`);
    const token = `rig-token-${randomUUID()}`;
    this.tokens.add(token);
    return stringify({
      clusters: [{ name, cluster: { server: this.host } }],
      contexts: [{ name, context: { cluster: name, namespace: "default", user: name } }],
      "current-context": name,
      users: [{ name, user: { token } }],
    });
  }

  expireTokens() {
    this.tokens.clear();
  }
}
