import type { Moto } from "../aws/moto";
import type { ProxmoxHost } from "../proxmox/host";
import type { Values } from "../stand-in/values";
import type { TalosCluster } from "./cluster";
import { OFFICIAL_AMI_EXTENSIONS, schematicOf } from "./factory";
import { followLoadBalancers } from "./load-balancers";

const OFFICIAL_SCHEMATIC = schematicOf(OFFICIAL_AMI_EXTENSIONS);

/** Keeps a cluster's nodes in step with EC2's instances, Proxmox's VMs and the servers that the variables name. */
export class Machines {
  /** What a new machine boots, unless it has an official AMI: the image that the variables ask for at that time. */
  private image = { version: "", schematic: "" };
  private moto?: Moto;
  private proxmox?: ProxmoxHost;
  /** Every server that the variables have ever named is switched on, and known by its node's name. */
  private readonly servers = new Map<string, string>();

  constructor(private readonly cluster: TalosCluster) {}

  async follow(variables: Values, moto?: Moto, proxmox?: ProxmoxHost) {
    this.image = {
      version: `v${variables.talos_version}`.replace("vv", "v"),
      schematic: schematicOf(variables.talos_extensions ?? [], variables.kernel_args),
    };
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
    const { image } = this;
    const instances = [...(this.moto?.instances.all.values() ?? [])].map(({ id, instance, userData }) => {
      const version = this.moto!.officialTalosVersion(instance.ImageId!);
      const official = version && { version, schematic: OFFICIAL_SCHEMATIC };
      return { id, address: instance.PrivateIpAddress!, userData, ...official };
    });
    const virtual = [...instances, ...(this.proxmox?.running() ?? [])].filter(({ address }) => address);
    return this.cluster.power([
      ...virtual.map((machine) => ({ ...image, ...machine, mode: "cloud" as const })),
      ...[...this.servers].map(([id, address]) => ({ id, address, ...image, mode: "metal" as const })),
    ]);
  }
}
