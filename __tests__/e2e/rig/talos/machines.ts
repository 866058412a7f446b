import type { Moto } from "../aws/moto";
import type { ProxmoxHost } from "../proxmox/host";
import type { Values } from "../stand-in/values";
import type { TalosCluster } from "./cluster";
import { followLoadBalancers } from "./load-balancers";

/** Keeps a cluster's nodes in step with EC2's instances, Proxmox's VMs and the servers that the variables name. */
export class Machines {
  /** A new machine boots the version that the variables ask for at that time. */
  private version = "";
  private moto?: Moto;
  private proxmox?: ProxmoxHost;
  /** Every server that the variables have ever named is switched on, and known by its node's name. */
  private readonly servers = new Map<string, string>();

  constructor(private readonly cluster: TalosCluster) {}

  async follow(variables: Values, moto?: Moto, proxmox?: ProxmoxHost) {
    this.version = `v${variables.talos_version}`.replace("vv", "v");
    if (moto && !this.moto) {
      this.moto = moto;
      moto.instances.listeners.push(() => this.update());
      followLoadBalancers(moto, (forwards) => this.cluster.forward(forwards));
    }
    if (proxmox && !this.proxmox) (this.proxmox = proxmox).listeners.push(() => this.update());
    if (variables.platform === "metal" && this.cluster.mode === "metal") {
      for (const [name, node] of Object.entries<Values>(variables.nodes)) {
        this.servers.set(name, (node.maintenance_address ?? node.address).split("/")[0]);
      }
    }
    if (variables.cluster_endpoint_host) this.cluster.aliases.add(variables.cluster_endpoint_host);
    if (variables.talos_version) await this.update();
  }

  private update() {
    const { version } = this;
    const instances = [...(this.moto?.instances.all.values() ?? [])].map(({ id, instance, userData }) => ({
      id,
      address: instance.PrivateIpAddress!,
      userData,
    }));
    const virtual = [...instances, ...(this.proxmox?.running() ?? [])].filter(({ address }) => address);
    return this.cluster.power([
      ...virtual.map((machine) => ({ ...machine, version, mode: "cloud" as const })),
      ...[...this.servers].map(([id, address]) => ({ id, address, version, mode: "metal" as const })),
    ]);
  }
}
