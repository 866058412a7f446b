import type { Socket } from "node:net";
import type { Kubernetes, Recovery } from "../kubernetes/kubernetes";
import { Ports, type Route } from "../network";
import type { Values } from "../stand-in/values";
import { TALOS_SERVICE } from "./api-access";
import { Apid, type TalosRequest } from "./apid";
import { ControlPlane } from "./control-plane";
import { Etcd } from "./etcd";
import { SchematicFactory } from "./factory";
import { perform } from "./methods";
import { TalosNode, type Machine, type Pace } from "./node";
import { TALOS_PORT } from "./protocol";
import type { TalosMode } from "./talosctl";

export { configDocuments } from "./config";

export interface TalosCall {
  /** "start" is no call: a Proxmox VM was switched on. */
  call: "start" | "apply" | "bootstrap" | "kubeconfig" | "reboot" | "shutdown" | "upgrade" | "reset";
  node: string;
  endpoint: string;
  /** For an apply: the mode sent to the node, the config, and whether the node rebooted for it. */
  mode?: string;
  config?: string;
  rebooted?: boolean;
  /** For an upgrade. */
  image?: string;
}

/** A load balancer's listener. The targets are machines, by id. */
export interface Forward {
  host: string;
  port: number;
  targets: { id: string; port: number }[];
}

/** Gets each request before its node does. It may fail the call, before or after `next` has carried it out. */
export type TalosShim = (request: TalosRequest, next: () => Promise<Values | undefined>) => Promise<Values | undefined>;

const KUBERNETES_PORT = 6443;

/** The emulated nodes, their etcd, and the addresses at which they and Kubernetes answer. */
export class TalosCluster implements Pace {
  /** Every call that changed a node or fetched a kubeconfig, in order. */
  readonly calls: TalosCall[] = [];
  readonly shims: TalosShim[] = [];
  /** Each is awaited after `configuredNodes` may have changed. */
  readonly listeners: (() => void | Promise<void>)[] = [];
  /** Hosts of the user's own that lead to the load balancer, or without one to the control planes. */
  readonly aliases = new Set<string>();
  /** Whether Terraform runs the real talos provider, and not the stand-in. */
  realProvider = false;
  stopSeconds = 0;
  rebootSeconds = 1;
  /** Present from the bootstrap on. */
  etcd?: Etcd;
  private readonly apids = new Map<TalosNode, Apid>();
  private readonly nodes = new Map<string, TalosNode>();
  private readonly controlPlane: ControlPlane;
  private readonly ports = new Ports();
  private powered = new Set<string>();
  private forwards: Forward[] = [];
  private opened: Promise<unknown> = Promise.resolve();
  private turn = 0;
  private stopped = false;

  constructor(
    readonly mode: TalosMode,
    readonly kubernetes: Kubernetes,
    readonly factory = new SchematicFactory(),
  ) {
    this.controlPlane = new ControlPlane(kubernetes);
    kubernetes.listeners.push(() => this.update());
  }

  /** The nodes that are up with a config. On AWS, `id` is the instance's. */
  configuredNodes() {
    const configured = this.up.filter(({ running }) => running);
    return configured.map(({ machine, address, running }) => ({ id: machine.id, address, config: running!.text }));
  }

  /** The node of a machine. */
  nodeOf(id: string) {
    return this.nodes.get(id);
  }

  /** The node at an address, even if it is down. */
  node(address: string) {
    const node = this.reachable(address) ?? [...this.nodes.values()].findLast((found) => found.address === address);
    if (!node) throw new Error(`No machine is at ${address}.`);
    return node;
  }

  /** The config that a node runs. A staged one does not count. */
  async runningConfig(address: string) {
    return this.node(address).running?.text;
  }

  /** Resolves when the ports are as the nodes' state has them. */
  connected() {
    return this.opened;
  }

  /** Waits also for the API server to follow the configs, and throws its output if it does not start with them. */
  async settled() {
    await Promise.all([this.opened, this.controlPlane.followed]);
    if (this.controlPlane.error) throw this.controlPlane.error;
  }

  /** Says which machines are switched on. One that returns keeps what is on its disk. */
  power(machines: Machine[]) {
    const before = this.powered;
    this.powered = new Set(machines.map(({ id }) => id));
    for (const id of before) if (!this.powered.has(id)) this.nodes.get(id)!.powerOff();
    for (const machine of machines) {
      const node = this.nodes.get(machine.id) ?? this.add(machine);
      node.machine = machine;
      if (!before.has(machine.id)) node.boot();
    }
    return this.update();
  }

  forward(forwards: Forward[]) {
    this.forwards = forwards;
    return this.update();
  }

  async stop() {
    this.stopped = true;
    for (const node of this.nodes.values()) node.powerOff();
    await this.opened;
    await Promise.all([this.ports.open([]), this.controlPlane.followed]);
  }

  get controlPlanes() {
    return this.up.filter(({ running }) => running?.isControlPlane);
  }

  /** The node that answers to an address or a host name. */
  reachable(host: string) {
    const holder = this.serving.find(({ running }) => running!.vip === host);
    return holder ?? this.up.findLast(({ address, hostname }) => address === host || hostname === host);
  }

  async answer(request: TalosRequest) {
    const pass = (index: number): Promise<Values | undefined> =>
      this.shims[index]?.(request, () => pass(index + 1)) ?? perform(request, this);
    return pass(0).finally(() => this.update());
  }

  record(call: TalosCall["call"], { node, endpoint }: TalosRequest, details: Partial<TalosCall> = {}) {
    this.calls.push({ call, node: node.address, endpoint, ...details });
  }

  async bootstrap(node: TalosNode, recovery?: Recovery) {
    this.etcd = new Etcd(node);
    await this.controlPlane.start(node, recovery).catch((error) => {
      this.etcd = node.etcdMemberId = undefined;
      throw error;
    });
  }

  /** A node with a config comes after one without, and so keeps an address that both have. */
  private get up() {
    const up = [...this.nodes.values()].filter(({ isUp }) => isUp);
    return [...up.filter(({ running }) => !running), ...up.filter(({ running }) => running)];
  }

  /** The control planes that can serve Kubernetes and hold the VIP. Both need etcd's quorum. */
  private get serving() {
    return this.etcd?.hasQuorum ? this.etcd.active.map(({ node }) => node) : [];
  }

  private add(machine: Machine) {
    const node = new TalosNode(machine).on("change", () => void this.update());
    this.nodes.set(machine.id, node);
    this.apids.set(node, new Apid(node, this));
    return node;
  }

  private async update() {
    if (this.stopped) return;
    const apply = async () => {
      this.etcd?.admit(this.up);
      this.controlPlane.follow(this.serving);
      await this.ports.open(this.routes());
      for (const listener of this.listeners) await listener();
    };
    await (this.opened = this.opened.then(apply, apply));
  }

  /** What takes a connection to a node's port, if anything listens there. */
  private acceptorOf(node: TalosNode | undefined, port: number) {
    if (port === TALOS_PORT && node?.isUp) return (socket: Socket) => this.apids.get(node)!.accept(socket);
    if (port !== KUBERNETES_PORT || !this.kubernetes.isUp || !this.serving.includes(node!)) return undefined;
    return (socket: Socket) => this.kubernetes.accept(socket);
  }

  /** A host passes each connection to the next of its targets that listens, and refuses it if none does. */
  private routes(): Route[] {
    const direct = (host: string, nodes: TalosNode[]) =>
      [TALOS_PORT, KUBERNETES_PORT].map((port) => ({
        host,
        port,
        targets: nodes.map(({ machine: { id } }) => ({ id, port })),
      }));
    const holder = this.serving.find(({ running }) => running!.vip);
    const aliased = (host: string) =>
      this.forwards.length > 0
        ? this.forwards.map((forward) => ({ ...forward, host }))
        : direct(host, this.controlPlanes);
    const forwards = [
      ...[...this.aliases].flatMap(aliased),
      ...direct(
        TALOS_SERVICE,
        this.controlPlanes.filter(({ running }) => running!.machine.features?.kubernetesTalosAPIAccess?.enabled),
      ),
      ...this.up.flatMap((node) => direct(node.address, [node])),
      ...(holder ? direct(holder.running!.vip!, [holder]) : []),
      ...this.forwards,
    ];
    return forwards.flatMap(({ host, port, targets }) => {
      const acceptors = targets.flatMap((target) => this.acceptorOf(this.nodes.get(target.id), target.port) ?? []);
      const accept = (socket: Socket) => acceptors[this.turn++ % acceptors.length]!(socket);
      return acceptors.length > 0 ? { host, port, accept } : [];
    });
  }
}
