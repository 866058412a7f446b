import { hostOf } from "../../core/cidr";
import { sortedEntries } from "../../core/collections";
import { SMALLEST_NODE, type ByRole, type NodeRole, type Nodes } from "../../core/nodes";
import {
  given,
  ifSet,
  patternRule,
  problem,
  under,
  wholeNumberRule,
  type Problem,
  type Rule,
} from "../../core/problems";
import { isDataVolumeName, type Protected } from "../../terraform/protection";
import { duplicateProblems, lanProblems, macRule, normalMac, type Lan, type LanNode } from "../talos/lan";

export interface ProxmoxNode extends LanNode {
  readonly vmId: number;
  /** @default one that is derived from the address */
  readonly macAddress?: string;
  /** @default the cluster's host */
  readonly host?: string;
  /** @default the cluster's datastore */
  readonly datastoreId?: string;
  /** @default the cluster's datastore for data disks, or else the node's datastore */
  readonly dataDatastoreId?: string;
  /** @default 2 */
  readonly cores?: number;
  /** @default 4096 */
  readonly memoryMiB?: number;
  /** @default 50 */
  readonly rootVolumeSizeGiB?: number;
  /** @default 0, which means no data disk */
  readonly dataVolumeSizeGiB?: number;
}

/** The location and settings of a cluster's VMs. */
export interface ProxmoxSite extends Lan, Protected {
  readonly nodes: Nodes<ProxmoxNode>;
  /** The name of the environment, which becomes a tag on each VM. */
  readonly environment: string;
  /** The Proxmox node on which VMs run unless they name their own. */
  readonly host: string;
  /** @default local-lvm */
  readonly datastoreId?: string;
  /** @default each node's datastore */
  readonly dataDatastoreId?: string;
  /** @default vmbr0 */
  readonly networkBridge?: string;
  /**
   * A template with Talos's nocloud image on scsi0, to clone.
   * @default none: each host downloads the image from the Image Factory
   */
  readonly templateVmId?: number;
  /** @default `host` */
  readonly templateHost?: string;
  /**
   * The datastore for a downloaded image. It must allow the content type `import`.
   * @default local
   */
  readonly imageDatastoreId?: string;
}

export const VM_DEFAULTS = {
  cores: 2,
  memoryMiB: 4096,
  rootVolumeSizeGiB: 50,
  datastoreId: "local-lvm",
  imageDatastoreId: "local",
  networkBridge: "vmbr0",
} as const;

export const GUEST_AGENT_EXTENSION = "siderolabs/qemu-guest-agent";

const LARGEST_DISK_GIB = 131072;
const vmIdRule = wholeNumberRule(100, 999_999_999);

function atLeast(least: number, most: number, what: string): Rule<number> {
  return (value) => (value < least ? `Talos needs ${least} ${what}; raise it` : wholeNumberRule(least, most)(value));
}

const ROLE_NAMES: ByRole<string> = { "control-plane": "a control plane", worker: "a worker" };

export const coresRule = (role: NodeRole): Rule<number> =>
  atLeast(SMALLEST_NODE[role].cores, 1024, `or more cores for ${ROLE_NAMES[role]}`);
export const memoryRule = (role: NodeRole): Rule<number> =>
  atLeast(SMALLEST_NODE[role].memoryMiB, 2 ** 24, `MiB or more for ${ROLE_NAMES[role]}`);
export const rootDiskRule = atLeast(10, LARGEST_DISK_GIB, "GiB or more for its system disk");
export const dataDiskRule = wholeNumberRule(0, LARGEST_DISK_GIB);

const hostRule = patternRule(
  /^[a-z\d]([a-z\d-]*[a-z\d])?$/i,
  'not a Proxmox node\'s name; write it as the web interface shows it, as in "pve", with no domain',
);
const datastoreRule = patternRule(/^[a-z][\w.-]*[a-z\d]$/i, 'not a storage id; write one such as "local-lvm"');
const bridgeRule = patternRule(/^[a-z][\w.-]{0,14}$/i, 'not a bridge\'s name; write one such as "vmbr0"');
const tagRule = patternRule(/^\w[\w+.-]*$/, "becomes a Proxmox tag; begin it with a letter, a digit or an underscore");

function nodeProblems(node: Nodes<ProxmoxNode>[string]): Problem[] {
  return [
    ...problem(["vmId"], vmIdRule(node.vmId)),
    ...ifSet(["macAddress"], node.macAddress, macRule),
    ...ifSet(["host"], node.host, hostRule),
    ...ifSet(["datastoreId"], node.datastoreId, datastoreRule),
    ...ifSet(["dataDatastoreId"], node.dataDatastoreId, datastoreRule),
    ...ifSet(["cores"], node.cores, coresRule(node.role)),
    ...ifSet(["memoryMiB"], node.memoryMiB, memoryRule(node.role)),
    ...ifSet(["rootVolumeSizeGiB"], node.rootVolumeSizeGiB, rootDiskRule),
    ...ifSet(["dataVolumeSizeGiB"], node.dataVolumeSizeGiB, dataDiskRule),
  ];
}

export function proxmoxProblems(site: ProxmoxSite): Problem[] {
  const nodes = sortedEntries(site.nodes);
  const cloning = site.templateVmId !== undefined;
  return [
    ...lanProblems(site, site.nodes),
    ...problem(["environment"], tagRule(site.environment)),
    ...(["host", "templateHost"] as const).flatMap((prop) => ifSet([prop], site[prop], hostRule)),
    ...(["datastoreId", "dataDatastoreId", "imageDatastoreId"] as const).flatMap((prop) =>
      ifSet([prop], site[prop], datastoreRule),
    ),
    ...ifSet(["networkBridge"], site.networkBridge, bridgeRule),
    ...ifSet(["templateVmId"], site.templateVmId, vmIdRule),
    ...given(
      ["template_vm_id"],
      problem(["templateHost"], site.templateHost && !cloning && "there is no template; name one, or remove this"),
    ),
    ...problem(
      ["imageDatastoreId"],
      site.imageDatastoreId && cloning && "no image is downloaded when there is a template; remove one of the two",
    ),
    ...nodes.flatMap(([name, node]) => under(["nodes", name], nodeProblems(node))),
    ...duplicateProblems([
      { path: ["templateVmId"], value: site.templateVmId, as: "the template's id" },
      ...nodes.map(([name, { vmId }]) => ({ path: ["nodes", name, "vmId"], value: vmId, as: `the id of ${name}` })),
    ]),
    // The nodes that state no MAC address come first, so that a collision is reported where one is stated.
    ...duplicateProblems(
      [false, true].flatMap((isStated) =>
        nodes
          .filter(([, node]) => Boolean(node.macAddress) === isStated)
          .map(([name, node]) => ({
            path: ["nodes", name, "macAddress"],
            value: macAddressOf(node),
            as: `the MAC address of ${name}`,
          })),
      ),
    ).filter(({ path }) => site.nodes[String(path[1])]?.macAddress),
    // A data volume cannot be rebuilt, because the provider does not move a running VM over to a new volume.
    ...(site.protection?.rebuild ?? [])
      .filter(isDataVolumeName)
      .flatMap((name) =>
        problem(
          ["protection", "rebuild"],
          `"${name}" cannot be replaced under its VM; for an empty disk, remove it, deploy, and add it again`,
        ),
      ),
  ];
}

/** Derives a locally administered MAC address from the IP address, so that it is unique and survives a rebuild. */
export function vmMacAddress(address: string): string {
  const bytes = hostOf(address).split(".").map(Number);
  return [0x02, 0x54, ...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join(":");
}

export function macAddressOf({ macAddress, address }: ProxmoxNode): string {
  return macAddress ? normalMac(macAddress) : vmMacAddress(address);
}

const ENDPOINT = /^(https:\/\/(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?)(?:\/api2\/json)?\/*$/i;

export const endpointRule = patternRule(ENDPOINT, 'write the web interface\'s address, as in "https://pve.lan:8006"');

/** Returns the endpoint without `/api2/json`, which the provider adds itself. */
export function normalEndpoint(endpoint: string): string {
  return endpoint.replace(ENDPOINT, "$1/").toLowerCase();
}
