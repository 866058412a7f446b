import type { Construct } from "constructs";
import { PROVIDER_VERSIONS } from "../../core/versions";
import { BoundProvider, BoundResource, dataSource, resource, type Meta } from "./block";

export interface ProxmoxProviderArguments {
  readonly endpoint?: string;
  readonly api_token?: string;
  readonly insecure?: boolean;
  /** Whether a VM with no `vm_id` gets a random id. */
  readonly random_vm_ids?: boolean;
  readonly random_vm_id_start?: number;
  readonly random_vm_id_end?: number;
}

export class ProxmoxProvider extends BoundProvider<ProxmoxProviderArguments> {
  constructor(scope: Construct, id: string, args: ProxmoxProviderArguments = {}) {
    super(scope, id, "bpg/proxmox", PROVIDER_VERSIONS.proxmox, args);
  }
}

/** A number, or an expression for one. */
export type Numeric = number | string;

export interface VmDisk {
  readonly interface: string;
  readonly datastore_id: string;
  readonly size: Numeric;
  readonly import_from?: string;
  readonly path_in_datastore?: string;
  readonly file_format?: string;
  readonly discard?: "on" | "ignore";
  readonly backup?: boolean;
}

export interface VmNetworkDevice {
  readonly bridge: string;
  readonly model: string;
  readonly mac_address: string;
  readonly vlan_id: number | null;
}

export interface VmArguments {
  readonly node_name: string;
  readonly name: string;
  readonly vm_id?: Numeric;
  readonly description?: string;
  readonly tags?: string;
  readonly started?: boolean;
  readonly on_boot?: boolean;
  readonly stop_on_destroy?: boolean;
  readonly reboot_after_update?: boolean;
  readonly bios?: "ovmf" | "seabios";
  readonly machine?: string;
  readonly scsi_hardware?: string;
  readonly boot_order?: readonly string[];
  readonly clone?: {
    readonly vm_id: number;
    readonly node_name: string;
    readonly datastore_id: string;
    readonly full: boolean;
    readonly retries: number;
  };
  readonly cpu?: { readonly type: string; readonly cores: Numeric };
  readonly memory?: { readonly dedicated: Numeric; readonly floating: number };
  readonly agent?: { readonly enabled: boolean; readonly wait_for_ip: { readonly disabled: boolean } };
  readonly operating_system?: { readonly type: string };
  readonly serial_device?: { readonly device: string };
  readonly efi_disk?: { readonly datastore_id: string; readonly type: string; readonly pre_enrolled_keys: boolean };
  readonly disk: readonly VmDisk[];
  /** Further disks, which follow those of `disk`. */
  readonly dynamic?: { readonly disk: { readonly for_each: string; readonly content: VmDisk } };
  readonly network_device?: readonly VmNetworkDevice[];
  readonly initialization?: {
    readonly datastore_id: string;
    readonly dns: { readonly servers: readonly string[] };
    readonly ip_config: { readonly ipv4: { readonly address: string; readonly gateway: string } };
  };
}

/** `network_device` is an attribute and not a block, so in JSON each element must have every key. */
const UNSET_DEVICE_KEYS = {
  disconnected: null,
  enabled: null,
  firewall: null,
  mtu: null,
  queues: null,
  rate_limit: null,
  trunks: null,
};

export class ProxmoxVm extends BoundResource<VmArguments> {
  constructor(scope: Construct, id: string, args: VmArguments, meta?: Meta) {
    const network_device = args.network_device?.map((device) => ({ ...UNSET_DEVICE_KEYS, ...device }));
    super(scope, id, "proxmox_virtual_environment_vm", { ...args, network_device }, meta);
  }
}

export interface DownloadFileArguments {
  readonly node_name: string;
  readonly datastore_id: string;
  readonly content_type: "import" | "iso";
  readonly url: string;
  readonly file_name: string;
  readonly overwrite: boolean;
  readonly overwrite_unmanaged: boolean;
  readonly upload_timeout: number;
}

export class ProxmoxDownloadFile extends resource<DownloadFileArguments>("proxmox_download_file") {}

export interface GuestListArguments {
  /** The host whose guests are listed. An empty or absent name means every host. */
  readonly node_name?: string;
}

/** Lists VMs and templates in `vms`. */
export class DataProxmoxVms extends dataSource<GuestListArguments>("proxmox_virtual_environment_vms") {}

/** Lists containers in `containers`. */
export class DataProxmoxContainers extends dataSource<GuestListArguments>("proxmox_virtual_environment_containers") {}
