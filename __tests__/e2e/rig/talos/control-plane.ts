import type { Kubernetes, Recovery } from "../kubernetes/kubernetes";
import { apiServerNames, apiServerSettings } from "./api-server-settings";
import { imageTag, type MachineConfig } from "./config";
import type { TalosNode } from "./node";
import { validateAsNode } from "./talosctl";

const versionOf = (config: MachineConfig) => imageTag(config.cluster.apiServer.image)!;

/** One API server stands for those of all the control planes. It follows the config that last changed on any of them. */
export class ControlPlane {
  /** Why the API server did not take the last config. */
  error?: Error;
  /** Resolves when the API server has followed every change so far. */
  followed: Promise<unknown> = Promise.resolve();
  private config?: MachineConfig;
  private readonly seen = new WeakSet<MachineConfig>();

  constructor(private readonly kubernetes: Kubernetes) {}

  async start({ running, machine }: TalosNode, recovery?: Recovery) {
    this.config = undefined;
    await this.followed;
    // User data reaches a node without passing through an apply.
    await validateAsNode(running!.text, machine.mode);
    await this.kubernetes.boot(versionOf(running!), apiServerSettings(running!), recovery);
    this.config = running;
  }

  /** As on a real node, the restart comes after the call that caused it is answered. */
  follow(members: TalosNode[]) {
    const before = this.config;
    if (!before) return;
    const changed = members.map(({ running }) => running!).filter((config) => !this.seen.has(config));
    for (const config of changed) this.seen.add(config);
    const config = (this.config = changed.at(-1) ?? before);
    if (versionOf(config) !== versionOf(before)) this.kubernetes.version = versionOf(config);
    const names = [...apiServerNames(config), ...members.flatMap(({ address, hostname }) => [address, hostname])];
    const update = async () => {
      await this.kubernetes.certify(names);
      if (config === before) return;
      this.error = undefined;
      await this.kubernetes.configure(apiServerSettings(config));
    };
    this.followed = this.followed.then(update).catch((error) => (this.error = error));
  }
}
