import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import semver from "semver";
import type { Values } from "../stand-in/values";
import { imageTag, MachineConfig, schematicIn } from "./config";
import { packEvent } from "./protocol";
import type { TalosMode } from "./talosctl";

export interface Machine {
  id: string;
  /** Where it answers until a config gives it a static address. */
  address: string;
  /** Of the image that it boots, such as "v1.12.11". */
  version: string;
  /** The id of that image's schematic. */
  schematic?: string;
  /** A machine in "metal" mode boots from the network while its disk is empty. */
  mode: TalosMode;
  /** Without one it waits in maintenance mode. */
  userData?: string;
}

/** An unhealthy node answers the Talos API, but it never gets ready and its etcd does not run. */
export type Health = "healthy" | "unhealthy" | "down";

export interface Pace {
  /** How long a node goes on answering after it was told to upgrade or reboot. */
  stopSeconds: number;
  /** How long it then refuses connections. */
  rebootSeconds: number;
}

/** One machine's state. It emits "change", "event" for each message of the `Events` call, and "stop" as it goes down. */
export class TalosNode extends EventEmitter {
  version: string;
  schematic?: string;
  bootId = "";
  /** Set from a call to restart it until it goes down. */
  stoppingFor?: "upgrading" | "rebooting";
  /** The config on the disk, which Talos lists only if it was written since the boot. */
  persistedSinceBoot?: MachineConfig;
  /** The snapshot that was uploaded for a recovery. */
  recoverySnapshot?: Buffer;
  /** The config in force. */
  running?: MachineConfig;
  /** The member whose data is on the disk. */
  etcdMemberId?: string;
  /** Set once it has left etcd, until it boots again. */
  etcdStopped = false;
  /** The events since it booted. */
  events: Values[] = [];
  private persisted?: MachineConfig;
  private readonly revisions = new Map<string, string[]>();
  private diskIsEmpty: boolean;
  private booted = false;
  private booting?: NodeJS.Timeout;
  private state: Health = "healthy";

  constructor(public machine: Machine) {
    super();
    this.setMaxListeners(0);
    this.version = machine.version;
    this.schematic = machine.schematic;
    this.diskIsEmpty = machine.mode === "metal";
  }

  get address() {
    return this.running?.address ?? this.machine.address;
  }

  get hostname() {
    return this.running?.hostname ?? `${this.machine.userData ? "ip" : "talos"}-${this.address.replaceAll(".", "-")}`;
  }

  /** The config that waits for a reboot. */
  get staged() {
    return this.persisted === this.running ? undefined : this.persisted;
  }

  get isUp() {
    return this.booted && this.state !== "down";
  }

  /** From 1.13 the ordinary API serves maintenance mode too. Before, a server of its own does. */
  get usesMaintenanceServer() {
    return !this.running && semver.lt(this.version, "1.13.0-0");
  }

  get health() {
    return this.state;
  }

  /** Health lasts through reboots. A node that was down returns as it was, as after a network outage. */
  set health(health: Health) {
    this.state = health;
    if (health === "down") this.emit("stop");
    this.changed();
  }

  boot() {
    if (this.diskIsEmpty && this.machine.mode === "cloud") return;
    if (this.diskIsEmpty) this.version = this.machine.version;
    const onDisk = this.persisted;
    this.running = this.persisted ??= MachineConfig.parse(this.machine.userData);
    this.persistedSinceBoot = onDisk ? undefined : this.persisted;
    this.stoppingFor = this.recoverySnapshot = undefined;
    this.bootId = randomUUID();
    this.events = [];
    this.etcdStopped = false;
    this.booted = true;
    this.changed();
  }

  powerOff() {
    clearTimeout(this.booting);
    this.booted = false;
    this.emit("stop");
    this.emit("change");
  }

  /**
   * Unlike a real node it announces nothing. A client that is told of the stop watches again for new events only, and
   * would miss a boot as quick as this one. A client whose stream just ends asks for all of them.
   */
  reboot(seconds: number) {
    this.powerOff();
    this.booting = setTimeout(() => this.boot(), seconds * 1000);
  }

  /** Goes on answering for `stopSeconds`, as a real node does while it stops its pods and installs an image. */
  restartFor(stage: "upgrading" | "rebooting", { stopSeconds, rebootSeconds }: Pace, installs?: string) {
    const goDown = () => {
      if (installs) this.install(installs);
      this.reboot(rebootSeconds);
    };
    this.stoppingFor = stage;
    if (stopSeconds > 0) this.booting = setTimeout(goDown, stopSeconds * 1000);
    else goDown();
  }

  /** Counts the changes to a section of `cluster` in the running config, as the version of its resource does. */
  revisionOf(section: string) {
    const seen = this.revisions.get(section) ?? [];
    const now = JSON.stringify(this.running?.cluster[section]);
    if (seen.at(-1) !== now) this.revisions.set(section, [...seen, now]);
    return this.revisions.get(section)!.length;
  }

  /** Calls a listener until the node goes down or the client has gone. */
  follow(event: "event" | "change", closed: Promise<unknown>, listener: (message: Values) => void) {
    return new Promise<undefined>((resolve) => {
      const end = () => {
        this.off(event, listener).off("stop", end);
        resolve(undefined);
      };
      this.on(event, listener).on("stop", end);
      void closed.then(end);
    });
  }

  /**
   * talosctl starts its watch and the action at once, and a real node is slow enough for the watch to see the outcome. This
   * one waits a little for a watch, if there is none yet.
   */
  async watched() {
    for (let waited = 0; waited < 2000 && this.listenerCount("event") === 0; waited += 20) await sleep(20);
  }

  /** Ends a shutdown or a reset, with the event that their clients wait for. */
  shutDown(actorId: string, bootAfterSeconds?: number) {
    this.publish(packEvent("TaskEvent", { task: "stopAllServices" }, actorId));
    if (bootAfterSeconds === undefined) this.powerOff();
    else this.reboot(bootAfterSeconds);
  }

  stage(config: MachineConfig) {
    this.persisted = this.persistedSinceBoot = config;
  }

  /** A machine with an empty disk installs the config's image, and its reboot for that takes no time here. */
  apply(config: MachineConfig) {
    this.running = this.persisted = this.persistedSinceBoot = config;
    if (!this.diskIsEmpty) return this.changed();
    this.diskIsEmpty = false;
    this.install(config.machine.install?.image ?? "");
    this.boot();
  }

  /** Takes partition labels. With none, it wipes the whole system disk. */
  wipe(labels: string[]) {
    if (labels.length === 0) this.diskIsEmpty = true;
    if (this.diskIsEmpty || labels.includes("STATE")) this.persisted = undefined;
    if (this.diskIsEmpty || labels.includes("EPHEMERAL")) this.etcdMemberId = undefined;
  }

  publish(event: Values) {
    this.events.push(event);
    this.emit("event", event);
  }

  private install(image: string) {
    this.version = imageTag(image) ?? this.version;
    this.schematic = schematicIn(image);
  }

  private changed() {
    const status = { stage: this.running ? "RUNNING" : "MAINTENANCE", status: { ready: this.state === "healthy" } };
    if (this.isUp) this.publish(packEvent("MachineStatusEvent", status));
    this.emit("change");
  }
}
