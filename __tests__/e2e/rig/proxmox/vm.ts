/** One VM's config and disks, after `API2/Qemu.pm` and `QemuServer.pm` of qemu-server 9.2. */
import { randomBytes } from "node:crypto";
import { badParameter, die } from "./errors";
import { parseProperties, parseSize, printDrive, printNet, printSize, splitList, type Properties } from "./properties";
import { datastoreOf, ownerOf, type Storage, type Volume } from "./storage";

export const isDrive = (option: string) => /^(ide|sata|scsi|virtio|efidisk|tpmstate)\d+$/.test(option);
export const isCloudInit = (volid: string) => /[:-]cloudinit$/.test(volid);

const SMALL_DISK = parseSize("4M");

/** The options that a running VM takes at once, with the default hot-plug settings. */
const HOT_PLUGGED =
  /^(description|name|onboot|protection|startup|tags|tablet|cpulimit|cpuunits|nameserver|searchdomain|(ipconfig|net|scsi|virtio|unused)\d+)$/;
/** A change to one of these on an attached disk waits for the next start. */
const COLD_DRIVE_OPTIONS = ["aio", "cache", "discard", "iothread", "queues", "ssd"];

const randomMac = () => `BC:24:11:${randomBytes(3).toString("hex").toUpperCase().match(/../g)!.join(":")}`;

export class Vm {
  /** What the VM runs with. A test may change it, as an administrator would in Proxmox. */
  config: Properties = {};
  /** What waits for the next start. `undefined` is a deletion. */
  pending: Partial<Properties> = {};
  running = false;
  starts = 0;

  constructor(
    readonly vmid: number,
    public node: string,
    /** Tells a VM from an earlier one of the same id. */
    readonly serial: number,
    private readonly storage: Storage,
  ) {}

  /** The config as the API gives it, which includes the pending changes. */
  get latest() {
    const options = Object.entries({ ...this.config, ...this.pending });
    return Object.fromEntries(options.filter(([, value]) => value !== undefined)) as Properties;
  }

  /** The parts of an option such as `scsi0` or `net0`. */
  option(name: string) {
    return parseProperties(this.latest[name]);
  }

  /** The volume in a slot such as `scsi0`. */
  volume(slot: string) {
    return this.storage.find(this.node, this.option(slot).file ?? "");
  }

  /** The slots that hold a volume of a datastore. */
  get slots() {
    return Object.keys(this.latest)
      .filter((option) => isDrive(option) && this.volume(option))
      .sort();
  }

  /** The address that cloud-init gives. */
  get address() {
    const hasDrive = this.slots.some((slot) => isCloudInit(this.option(slot).file!));
    return hasDrive ? this.option("ipconfig0").ip?.split("/")[0] : undefined;
  }

  /**
   * Whether the firmware reaches Talos. OVMF has no driver for the LSI controller, which is Proxmox's default, and the
   * pre-enrolled Secure Boot keys reject Talos's boot loader.
   */
  get boots() {
    const { scsihw = "lsi", efidisk0 } = this.config;
    const secureBoot = parseProperties(efidisk0)["pre-enrolled-keys"] === "1";
    return Boolean(this.volume("scsi0")?.source) && scsihw.startsWith("virtio-scsi") && !secureBoot;
  }

  checkLock() {
    if (this.config.lock) die(`VM is locked (${this.config.lock})`);
  }

  /** `qm set`. */
  set(options: Properties, deletions: string[] = []) {
    this.checkLock();
    for (const option of deletions) {
      if (option in options)
        badParameter("delete", `you can't use '-${option}' and -delete ${option}' at the same time`);
      if (isDrive(option) && this.config.protection === "1")
        die(`can't remove drive '${option}' - protection mode enabled`);
      if (option in this.latest) this.pending[option] = undefined;
    }
    for (const option of Object.keys(options).sort()) this.pending[option] = this.normalize(option, options[option]!);
    this.applyPending();
  }

  /** Applies what the VM's power state allows. */
  applyPending() {
    for (const [option, value] of Object.entries(this.pending)) {
      if (value !== this.config[option] && this.running && !this.canHotPlug(option, value)) continue;
      if (isDrive(option)) this.detach(option, parseProperties(value).file);
      if (value === undefined) Reflect.deleteProperty(this.config, option);
      else this.config[option] = value;
      Reflect.deleteProperty(this.pending, option);
    }
  }

  /** `qm disk resize`. Another VM that attaches the volume keeps the old size in its config. */
  resize(slot: string, size: string) {
    this.checkLock();
    const volume = this.volume(slot) ?? die(`disk '${slot}' does not exist`);
    if (parseSize(size) < volume.size) die("shrinking disks is not supported");
    volume.size = parseSize(size);
    this.config[slot] = printDrive({ ...parseProperties(this.config[slot]), size: printSize(volume.size) });
  }

  /** Fills a slot with a new volume of this VM that holds a copy of `original`. */
  copyDisk(slot: string, drive: Properties, original: Volume, datastore = datastoreOf(original.volid)) {
    const name = isCloudInit(original.volid) ? `vm-${this.vmid}-cloudinit` : undefined;
    const { volid } = this.storage.allocate(this.node, datastore, this.vmid, original, name);
    this.config[slot] = printDrive({ ...drive, file: volid, size: printSize(original.size) });
  }

  private canHotPlug(option: string, value?: string) {
    const [before, after] = [parseProperties(this.config[option]), parseProperties(value)];
    const sameDisk = isDrive(option) && before.file === after.file;
    return HOT_PLUGGED.test(option) && !(sameDisk && COLD_DRIVE_OPTIONS.some((key) => before[key] !== after[key]));
  }

  /** A cloud-init drive is deleted, the VM's own disk is kept as unused, and another VM's disk is forgotten. */
  private detach(slot: string, successor?: string) {
    const { file } = parseProperties(this.config[slot]);
    if (!file || file === successor || ownerOf(file) !== this.vmid) return;
    if (isCloudInit(file)) return this.storage.free(this.node, file);
    this.config[`unused${Object.keys(this.config).filter((option) => option.startsWith("unused")).length}`] = file;
  }

  private normalize(option: string, value: string) {
    if (option === "name" && !/^([a-z\d]([a-z\d-]*[a-z\d])?(\.|$))+$/i.test(value)) {
      badParameter(option, "invalid format - value does not look like a valid DNS name");
    }
    if (option === "description") return value.trimEnd();
    if (option === "tags") return [...new Set(splitList(value.toLowerCase()))].sort().join(";");
    if (/^net\d+$/.test(option)) return printNet(value, randomMac);
    return isDrive(option) ? printDrive(this.createDisk(option, parseProperties(value))) : value;
  }

  /** Allocates `datastore:GiB` and `datastore:cloudinit`, and looks up the size of a volume that exists. */
  private createDisk(slot: string, requested: Properties): Properties {
    const { "import-from": from, ...drive } = requested;
    delete drive.format;
    const { storage, node, vmid } = this;
    const [datastore, name] = drive.file!.split(":") as [string, string?];
    if (name === undefined) return drive;
    if (name === "cloudinit") {
      const { volid } = storage.allocate(node, datastore, vmid, { size: SMALL_DISK }, `vm-${vmid}-cloudinit`);
      return { ...drive, file: volid, media: "cdrom" };
    }
    if (!/^[\d.]+$/.test(name)) {
      if (from) badParameter(slot, "'import-from' requires special syntax - use <storage ID>:0,import-from=<source>");
      const { size } = storage.find(node, drive.file!) ?? die(`volume ${drive.file} does not exist`);
      return { ...requested, size: printSize(size) };
    }
    const data = from
      ? (storage.find(node, from) ?? die(`cannot import from '${from}' - volume '${from}' does not exist`))
      : { size: slot === "efidisk0" ? SMALL_DISK : parseSize(`${name}G`) };
    return { ...drive, file: storage.allocate(node, datastore, vmid, data).volid, size: printSize(data.size) };
  }
}
