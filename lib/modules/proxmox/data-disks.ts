import { Construct } from "constructs";
import { hcl } from "../../terraform/expressions";
import { Guard, NameGuard } from "../../terraform/guard";
import { condition, EACH_KEY, forEach, type Condition } from "../../terraform/meta-arguments";
import { dataVolumeName, type Protection } from "../../terraform/protection";
import { ProxmoxVm, type VmArguments } from "../../terraform/providers/proxmox";
import { follow, VmChecks } from "./follow";
import { deleteOnlyIfNamed, Guests } from "./guests";
import { flagSetElsewhere } from "./protection";

export interface DataDisksProps {
  readonly clusterName: string;
  /** The disks, keyed by node name. The size is in GiB. */
  readonly disks: Readonly<
    Record<
      string,
      { readonly host: string; readonly datastore: string; readonly size: number; readonly tags: string[] }
    >
  >;
  readonly protection?: Protection;
  /** @default a new `Guests` lookup */
  readonly guests?: Guests;
}

/**
 * Data disks that outlive their node's VM. Proxmox deletes a disk with the VM that owns it, so each belongs to a VM of
 * its own that is never started, and the node only attaches it.
 */
export class DataDisks extends Construct {
  /** The VMs that own the disks, as one resource keyed by node name. Proxmox chooses their ids. */
  readonly resource: ProxmoxVm;
  /** The checks on the owning VMs. Any resource that attaches the disks should depend on them. */
  readonly checks: VmChecks;

  constructor(scope: Construct, id: string, props: DataDisksProps) {
    super(scope, id);
    const { clusterName, disks, protection, guests = new Guests(this, "guests") } = props;
    const vmName = `${clusterName}-${EACH_KEY}-data`;
    const [host, datastore, size] = [hcl`each.value.host`, hcl`each.value.datastore`, hcl`each.value.size`];
    const names = Object.keys(disks).map(dataVolumeName);
    const guard = new NameGuard(this, "guard", { kind: "volume", names, protection });
    const owners = new ProxmoxVm(
      this,
      "Resource",
      {
        node_name: host,
        name: vmName,
        description: `Owns the data disk of ${clusterName}-${EACH_KEY}. Never start it. Deleting it deletes the data.`,
        tags: hcl`each.value.tags`,
        started: false,
        on_boot: false,
        // Backups are off here, because a backup of the node already includes the disk.
        disk: [{ interface: "scsi0", datastore_id: datastore, size, file_format: "raw", backup: false }],
      },
      {
        dependsOn: [guard.resource],
        provisioners: [deleteOnlyIfNamed(vmName)],
        lifecycle: {
          // This setting makes the node detach a disk before the disk is deleted.
          createBeforeDestroy: true,
          ignoreChanges: ["node_name", "disk", ...flagSetElsewhere(protection)],
        },
      },
    );
    this.resource = forEach(owners, disks);
    this.checks = new VmChecks(this, "checks", disks, ownerConditions(hcl`${owners}[each.key]`, vmName, guests));
    const ids = Object.keys(disks).map((name) => [dataVolumeName(name), hcl`${owners}[${name}].id`] as const);
    new Guard(this, "guard", { kind: "volume", ids: Object.fromEntries(ids), protection });
  }

  /** The dynamic block that attaches a node's data disk, if any, on scsi1. The VMs must be keyed by node name. */
  get attachment(): VmArguments["dynamic"] {
    return {
      disk: {
        for_each: hcl`[for name, owner in ${this.resource} : owner.disk[0] if name == each.key]`,
        content: {
          interface: "scsi1",
          datastore_id: hcl`disk.value.datastore_id`,
          path_in_datastore: hcl`disk.value.path_in_datastore`,
          file_format: "raw",
          size: hcl`disk.value.size`,
          discard: "on",
        },
      },
    };
  }
}

function ownerConditions(vm: string, vmName: string, guests: Guests): Condition[] {
  const subject = `The data disk of ${EACH_KEY}`;
  const [id, size] = [hcl`${vm}.id`, hcl`each.value.size`];
  const followed = [
    {
      what: "host",
      actual: hcl`${vm}.node_name`,
      wanted: hcl`each.value.host`,
      fix: "migrate the VM that owns it first",
    },
    {
      what: "datastore",
      actual: hcl`${vm}.disk[0].datastore_id`,
      wanted: hcl`each.value.datastore`,
      fix: "copy its data to a new node",
    },
    {
      what: "size in GiB",
      actual: hcl`${vm}.disk[0].size`,
      wanted: size,
      fix: `grow it first, with the node shut down: qm disk resize ${id} scsi0 ${size}G. No disk can shrink`,
    },
  ];
  return [
    // The provider checks that a random id is free, so only a later holder of the id can be mistaken for the owner.
    condition(
      guests.isFreeOrNamed(id, vmName),
      `${subject}: its VM should be named ${vmName}, but the id ${id} belongs to ${guests.describe(id)}. ` +
        "If the disk's VM was deleted, take it out of the state with terraform state rm. If a name was changed, put it back.",
    ),
    ...followed.map((setting) => follow(subject, setting)),
  ];
}
