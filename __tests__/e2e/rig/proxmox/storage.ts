/** Datastores and their volumes, after pve-storage 9.1. */
import { die } from "./errors";

export interface Datastore {
  content: string[];
  shared?: boolean;
}

export interface Volume {
  /** As in `local-lvm:vm-601-disk-0` or `local:import/talos.qcow2`. */
  volid: string;
  /** Absent on a shared datastore. */
  node?: string;
  content: string;
  format: string;
  size: number;
  /** The URL that the data was downloaded from. A copy keeps it. */
  source?: string;
}

export const datastoreOf = (volid: string) => volid.split(":")[0]!;

/** A volume belongs to the VM whose id is in its name, whichever VMs attach it. */
export const ownerOf = (volid: string) => Number(/:(?:vm|base)-(\d+)-/.exec(volid)?.[1]);

export class Storage {
  /** Every host has each of them. Those that hold disks behave as LVM-thin does. */
  readonly datastores = new Map<string, Datastore>();
  readonly volumes = new Set<Volume>();

  datastore(id: string) {
    return this.datastores.get(id) ?? die(`storage '${id}' does not exist`);
  }

  /** The volumes that a host can reach. */
  on(node: string) {
    return [...this.volumes].filter((volume) => (volume.node ?? node) === node);
  }

  find(node: string, volid: string) {
    return this.on(node).find((volume) => volume.volid === volid);
  }

  add(node: string, volume: Omit<Volume, "node">) {
    const added: Volume = { ...volume, node: this.datastore(datastoreOf(volume.volid)).shared ? undefined : node };
    this.volumes.add(added);
    return added;
  }

  /** Without a name, a disk takes the lowest number that its VM does not use on that datastore. */
  allocate(node: string, datastore: string, vmid: number, data: Pick<Volume, "size" | "source">, name?: string) {
    if (!this.datastore(datastore).content.includes("images")) die(`storage '${datastore}' does not support vm images`);
    let number = 0;
    while (this.find(node, `${datastore}:vm-${vmid}-disk-${number}`)) number++;
    const volid = `${datastore}:${name ?? `vm-${vmid}-disk-${number}`}`;
    if (this.find(node, volid)) die(`lvcreate 'pve/${name}' error:   Logical Volume "${name}" already exists`);
    return this.add(node, { volid, content: "images", format: "raw", size: data.size, source: data.source });
  }

  free(node: string, volid: string) {
    this.volumes.delete(this.find(node, volid)!);
  }
}
