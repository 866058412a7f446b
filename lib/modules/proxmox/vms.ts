import type { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { hostOf } from "../../core/cidr";
import { filterValues, fromKeys, mapValues, sortedEntries, sortedUnique } from "../../core/collections";
import { clusterNameRule } from "../../core/names";
import { namesWithRole } from "../../core/nodes";
import { problem } from "../../core/problems";
import { bareVersion, talosVersionRule } from "../../core/versions";
import { exported } from "../../terraform/across-stacks";
import { hcl, literal, unlessGone } from "../../terraform/expressions";
import { Guard, NameGuard } from "../../terraform/guard";
import { condition, EACH_KEY, forEach, type Condition, type Dependent } from "../../terraform/meta-arguments";
import { Remembered } from "../../terraform/pins";
import { checkProps } from "../../terraform/props";
import { releasedNames } from "../../terraform/protection";
import { ProxmoxDownloadFile, ProxmoxVm } from "../../terraform/providers/proxmox";
import { QuorumCheck } from "../../terraform/quorum-check";
import { dnsServersOf } from "../talos/lan";
import { assetUrl, schematicId, type TalosImage } from "../talos/schematic";
import { DataDisks } from "./data-disks";
import { follow, VmChecks } from "./follow";
import { deleteOnlyIfNamed, Guests } from "./guests";
import { IdClaims } from "./id-claims";
import { flagSetElsewhere, VmProtection, type ProxmoxApi } from "./protection";
import { GUEST_AGENT_EXTENSION, macAddressOf, proxmoxProblems, VM_DEFAULTS, type ProxmoxSite } from "./rules";

/** `dependsOn` delays the download, because an image with extensions exists only once its schematic is posted. */
export interface ProxmoxVmsProps extends ProxmoxSite, TalosImage, Dependent, Partial<ProxmoxApi> {
  readonly clusterName: string;
  /** Key-value pairs for each VM's notes, since a Proxmox tag cannot have a value. @default none */
  readonly notes?: Readonly<Record<string, string>>;
  /**
   * Whether to also reject a VM that has a node's id and name but was not made from this state, and a clone with Secure
   * Boot keys. Set it for a new cluster: an older cluster's state does not record which VMs it made. It may be an
   * expression.
   * @default false
   */
  readonly strict?: boolean | string;
}

const HOST = hcl`each.value.host`;
const DATASTORE = hcl`each.value.datastore`;

/**
 * Talos VMs that wait in maintenance mode on their static addresses. No change to the props restarts a VM. The
 * construct needs a `ProxmoxProvider`.
 */
export class ProxmoxVms extends Construct {
  /** The nodes' VMs, as one resource keyed by node name. */
  readonly vms: ProxmoxVm;
  readonly dataDisks: DataDisks;
  /** The image downloads, as one resource keyed by host. There are none when the VMs are clones. */
  readonly images?: ProxmoxDownloadFile;
  /** The machines to pass to `TalosCluster`, keyed by node name. */
  readonly machines: Readonly<Record<string, { readonly address: string; readonly id: string }>>;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: ProxmoxVmsProps,
  ) {
    super(scope, id);
    checkProps(
      this,
      props,
      () => [
        ...problem(["clusterName"], clusterNameRule(props.clusterName)),
        ...problem(["talosVersion"], talosVersionRule(props.talosVersion)),
        ...proxmoxProblems(props),
        ...problem(
          ["endpoint"],
          props.protection?.termination !== undefined &&
            !props.endpoint &&
            "missing; protection.termination needs the provider's endpoint",
        ),
      ],
      ["environment", "extensions", "kernelArgs", "nodes.*.address", "nodes.*.role", "protection"],
    );
    const { clusterName, protection, strict = false } = props;
    // Proxmox stores tags sorted and in lower case.
    const tags = (kind: string): string[] =>
      [...new Set(["talos", "kubernetes", "proxmox", kind, props.environment.toLowerCase()])].sort();
    const nodes = mapValues(props.nodes, (node) => {
      const host = node.host ?? props.host;
      const datastore = node.datastoreId ?? props.datastoreId ?? VM_DEFAULTS.datastoreId;
      const vm = {
        host,
        datastore,
        vm_id: node.vmId,
        address: node.address,
        mac_address: macAddressOf(node),
        cores: node.cores ?? VM_DEFAULTS.cores,
        memory: node.memoryMiB ?? VM_DEFAULTS.memoryMiB,
        size: node.rootVolumeSizeGiB ?? VM_DEFAULTS.rootVolumeSizeGiB,
        tags: tags(node.role),
      };
      const dataDatastore = node.dataDatastoreId ?? props.dataDatastoreId ?? datastore;
      return { vm, data: { host, datastore: dataDatastore, size: node.dataVolumeSizeGiB ?? 0, tags: tags("data") } };
    });
    const vms = mapValues(nodes, ({ vm }) => vm);
    const disks = filterValues(
      mapValues(nodes, ({ data }) => data),
      ({ size }) => size > 0,
    );

    if (props.templateVmId === undefined) this.images = this.download(Object.values(vms).map(({ host }) => host));
    const guests = new Guests(this, "guests");
    this.dataDisks = new DataDisks(this, "data", { clusterName, disks, protection, guests });
    const vmName = `${clusterName}-${EACH_KEY}`;
    const claims = new IdClaims(this, "claim", {
      ids: mapValues(vms, ({ vm_id }) => vm_id),
      vmName,
      guests,
      strict,
      after: [this.dataDisks.checks, ...(this.images ? [this.images] : [])],
    });
    const controlPlanes = namesWithRole(props.nodes, "control-plane");
    const candidates = [...controlPlanes, ...releasedNames({ remove: protection?.remove }, "node")];
    const running = hcl`[for node in ${candidates} : node if ${guests.runs(`${clusterName}-${hcl`node`}`, "control-plane")}]`;
    const checks = [
      new NameGuard(this, "guard", { kind: "node", names: Object.keys(vms), protection }).resource,
      new QuorumCheck(this, "quorum_check", { controlPlanes, running, protection }),
    ];
    this.vms = forEach(this.vmBlock(vmName, claims, checks), vms);
    new VmChecks(this, "checks", vms, placementConditions(hcl`${this.vms}[each.key]`, props));
    const idOf = (name: string): string => hcl`${this.vms}[${name}].id`;
    this.machines = mapValues(vms, ({ address }, name) => ({
      address: hostOf(address),
      id: exported(this, `${name}_id`, unlessGone(idOf(name))),
    }));
    new Guard(this, "guard", { kind: "node", ids: mapValues(vms, (_, name) => idOf(name)), protection });
    this.refuseShrinking(mapValues(vms, ({ size }, name) => ({ size, id: idOf(name) })));
    if (protection?.termination !== undefined) this.protect(protection.termination ? Object.keys(vms) : [], disks);
  }

  /** The blocks stay with no names in them, because Terraform lifts no flag for a block that has gone. */
  private protect(names: readonly string[], disks: object): void {
    const { endpoint = "", insecure } = this.props;
    const owners = this.dataDisks.resource;
    const withDisk = names.filter((name) => Object.hasOwn(disks, name));
    const attached = fromKeys(names, (name) => (withDisk.includes(name) ? hcl`${owners}[${name}].id` : ""));
    new VmProtection(this, "protection", { endpoint, insecure, vms: this.vms, disks: attached });
    new VmProtection(this, "data_protection", { endpoint, insecure, vms: owners, disks: fromKeys(withDisk, () => "") });
  }

  private download(hosts: readonly string[]): ProxmoxDownloadFile {
    const { clusterName, talosVersion, imageDatastoreId, dependsOn } = this.props;
    const release = `v${bareVersion(talosVersion)}-${schematicId(this.props).slice(0, 8)}`;
    const image = new ProxmoxDownloadFile(
      this,
      "image",
      {
        node_name: EACH_KEY,
        datastore_id: imageDatastoreId ?? VM_DEFAULTS.imageDatastoreId,
        content_type: "import",
        url: assetUrl(this.props, "nocloud-amd64.qcow2"),
        // The file name includes the host, because hosts may share the datastore.
        file_name: `${clusterName}-${EACH_KEY}-talos-${release}.qcow2`,
        // With `overwrite` on, every plan would ask the Image Factory for the file's size.
        overwrite: false,
        // A file that an interrupted run left behind is taken over instead of refused.
        overwrite_unmanaged: true,
        upload_timeout: 1800,
      },
      { dependsOn },
    );
    return forEach(image, hcl`toset(${sortedUnique(hosts)})`);
  }

  private vmBlock(name: string, claims: IdClaims, checks: ITerraformDependable[]): ProxmoxVm {
    const { props, images } = this;
    const { templateVmId, templateHost = props.host, networkBridge = VM_DEFAULTS.networkBridge, vlanId } = props;
    const notes = sortedEntries(props.notes ?? {}).map(([key, value]) => `${key}: ${value}`);
    return new ProxmoxVm(
      this,
      "node",
      {
        node_name: HOST,
        vm_id: hcl`each.value.vm_id`,
        name,
        description: literal([`A Talos node of ${props.clusterName}, managed by Terraform.`, ...notes].join("\n\n")),
        tags: hcl`each.value.tags`,
        clone:
          templateVmId === undefined
            ? undefined
            : { vm_id: templateVmId, node_name: templateHost, datastore_id: DATASTORE, full: true, retries: 3 },
        // A change waits for the VM's next start, because the provider would restart every control plane at once.
        reboot_after_update: false,
        stop_on_destroy: true,
        on_boot: true,
        bios: "ovmf",
        machine: "q35",
        scsi_hardware: "virtio-scsi-pci",
        boot_order: ["scsi0"],
        operating_system: { type: "l26" },
        serial_device: { device: "socket" },
        cpu: { type: "host", cores: hcl`each.value.cores` },
        memory: { dedicated: hcl`each.value.memory`, floating: 0 },
        // Terraform waits for no IP: the address is known, and the guest agent does not run in maintenance mode.
        agent: { enabled: props.extensions?.includes(GUEST_AGENT_EXTENSION) ?? false, wait_for_ip: { disabled: true } },
        efi_disk: { datastore_id: DATASTORE, type: "4m", pre_enrolled_keys: false },
        disk: [
          {
            interface: "scsi0",
            datastore_id: DATASTORE,
            size: hcl`each.value.size`,
            import_from: images && hcl`${images}[${HOST}].id`,
            discard: "on",
          },
        ],
        dynamic: this.dataDisks.attachment,
        network_device: [
          { bridge: networkBridge, model: "virtio", mac_address: hcl`each.value.mac_address`, vlan_id: vlanId ?? null },
        ],
        initialization: {
          datastore_id: DATASTORE,
          dns: { servers: dnsServersOf(props) },
          ip_config: { ipv4: { address: hcl`each.value.address`, gateway: props.gateway } },
        },
      },
      {
        dependsOn: [claims.resource, ...checks],
        provisioners: [deleteOnlyIfNamed(name)],
        lifecycle: {
          ignoreChanges: [
            // A VM's source template or image matters only at creation.
            ...["clone", "disk[0].import_from"],
            // Only the VM that owns the data disk can resize it.
            "disk[1].size",
            // `placementConditions` reports a change to these settings.
            ...["vm_id", "node_name", "network_device"],
            ...["disk[0].datastore_id", "efi_disk", "initialization[0].datastore_id"],
            ...flagSetElsewhere(props.protection),
          ],
          precondition: [claims.beforeDestroy],
          postcondition: images ? undefined : [secureBootCondition(props.strict ?? false)],
        },
      },
    );
  }

  private refuseShrinking(disks: Readonly<Record<string, { size: number; id: string }>>): void {
    const size = hcl`each.value.size`;
    const first = new Remembered(this, "first_size", size, [
      condition(
        hcl`${size} >= self.input`,
        `Node ${EACH_KEY}: its system disk was made with ${hcl`self.input`} GiB and cannot shrink to ${size}. ` +
          "Put the old size back, or rebuild the node.",
      ),
    ]);
    forEach(first, disks).addOverride("triggers_replace", hcl`each.value.id`);
  }
}

function placementConditions(vm: string, site: ProxmoxSite): Condition[] {
  const { networkBridge: bridge = VM_DEFAULTS.networkBridge, vlanId } = site;
  const fix = "make the change in Proxmox first, one node at a time, or rebuild the node";
  const device = hcl`${vm}.network_device[0]`;
  return [
    { what: "VM id", actual: hcl`${vm}.vm_id`, wanted: hcl`each.value.vm_id`, fix: "rebuild the node" },
    { what: "host", actual: hcl`${vm}.node_name`, wanted: HOST, fix },
    { what: "datastore", actual: hcl`${vm}.disk[0].datastore_id`, wanted: DATASTORE, fix },
    {
      what: "MAC address",
      actual: hcl`lower(${device}.mac_address)`,
      wanted: hcl`each.value.mac_address`,
      fix: "rebuild the node",
    },
    { what: "bridge", actual: hcl`${device}.bridge`, wanted: bridge, fix },
    { what: "VLAN (0 for none)", actual: hcl`coalesce(${device}.vlan_id, 0)`, wanted: vlanId ?? 0, fix },
  ].map((setting) => follow(`Node ${EACH_KEY}`, setting));
}

/** Returns a condition against Secure Boot keys. A clone keeps its template's EFI disk, whatever is configured. */
function secureBootCondition(strict: boolean | string): Condition {
  const id = hcl`each.value.vm_id`;
  return condition(
    hcl`!(${strict} && try(self.efi_disk[0].pre_enrolled_keys, false))`,
    `Node ${EACH_KEY}: its EFI disk has pre-enrolled Secure Boot keys, which keep Talos from booting. A clone gets ` +
      `them from its template, so remove the template's EFI disk. For this VM, run: qm stop ${id} && ` +
      `qm set ${id} --efidisk0 ${DATASTORE}:1,efitype=4m,pre-enrolled-keys=0`,
  );
}
