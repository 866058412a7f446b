import { EC2 } from "@aws-sdk/client-ec2";
import { randomUUID } from "node:crypto";
import { stringify } from "yaml";
import type { Moto } from "../aws/moto";
import { instances, readUserData } from "../aws/user-data";
import type { Kubernetes } from "../kubernetes/kubernetes";
import { ConfigGenerator } from "../talos/generator";
import { matches, type Labels, type MachineSet, type Template } from "./files";
import { launched } from "./instances";

const document = (kind: string, fields: object) => stringify({ apiVersion: "v1alpha1", kind, ...fields });

/** In the form that `omnictl jointoken machine-config` prints. */
export const JOIN_CONFIG = [
  document("SideroLinkConfig", { apiUrl: "https://omni.invalid:8090?jointoken=rig-join-token" }),
  document("EventSinkConfig", { endpoint: "[fdae:41e4:649b:9303::1]:8091" }),
  document("KmsgLogConfig", { name: "omni-kmsg", url: "tcp://[fdae:41e4:649b:9303::1]:8092" }),
].join("---\n");

interface Machine {
  /** Its instance's tags at the time that it joined. */
  tags: Labels;
  connected: boolean;
  /** The id of its machine set. */
  set?: string;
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
      [`omni.sidero.dev/${connected ? "connected" : "disconnected"}`]: "",
      ...(cluster && { "omni.sidero.dev/cluster": cluster }),
    };
  }

  membersOf(set: string) {
    return Object.values(this.machines).filter((machine) => machine.set === set);
  }

  /** Takes in new instances, notices terminated ones, and fills the machine sets. */
  async reconcile() {
    const live = await instances(new EC2(this.moto.config));
    if (live.some(({ InstanceId }) => !this.machines[InstanceId!])) {
      const joining = (await readUserData(this.moto)).filter(({ text }) => text === JOIN_CONFIG).map(({ id }) => id);
      for (const { id, tags, metadata } of await launched(this.moto)) {
        const visible = metadata?.InstanceMetadataTags === "enabled" ? tags : {};
        if (joining.includes(id)) this.machines[id] ??= { tags: visible, connected: true };
      }
    }
    for (const [id, machine] of Object.entries(this.machines)) {
      machine.connected = live.some(({ InstanceId }) => InstanceId === id);
      if (machine.set || !machine.connected) continue;
      machine.set = Object.entries(this.sets).find(
        ([set, { machineClass }]) =>
          (machineClass.size === "unlimited" || this.membersOf(set).length < machineClass.size) &&
          this.classes[machineClass.name]!.some((selector) => matches(selector, this.labelsOf(machine))),
      )?.[0];
    }
  }

  /** A set's config, with its patches in Omni's order. Throws what `talosctl validate --strict` finds. */
  configOf({ name, talos, kubernetes }: Template, { kind, patches }: MachineSet) {
    return this.generator.generate({
      clusterName: name,
      endpoint: "https://[fdae:41e4:649b:9303::1]:10000",
      controlPlane: kind === "ControlPlane",
      talosVersion: talos.version,
      kubernetesVersion: kubernetes.version,
      patches: [...patches].sort((a, b) => (a.idOverride < b.idOverride ? -1 : 1)).map(({ inline }) => inline),
    });
  }

  async sync(template: Template) {
    const { name: cluster } = template;
    const wanted: Omni["sets"] = {};
    for (const set of template.sets) {
      const { name } = set.machineClass;
      if (!this.classes[name]) throw new Error(`machine class with name "${name}" doesn't exist`);
      wanted[`${cluster}-${set.name}`] = { ...set, cluster, config: await this.configOf(template, set) };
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
