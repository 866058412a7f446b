import { hostOf } from "../cidr";
import { sortedEntries } from "../collections";
import { duplicateProblems, lanProblems, optionalProblem, type Lan, type LanNode } from "../lan";
import { SMALLEST_NODE, type ByRole, type NodeRole, type Nodes } from "../nodes";
import { patternRule, problem, under, wholeNumberRule, type Problem, type Rule } from "../problems";
import { isDataVolumeName, type Protection } from "../protection";

export interface ProxmoxNode extends LanNode {
  readonly vmId: number;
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
  /** @default 0: none */
  readonly dataVolumeSizeGiB?: number;
}

/** Where a cluster's VMs stand, and what they are. */
export interface ProxmoxSite extends Lan {
  readonly nodes: Nodes<ProxmoxNode>;
  /** Becomes a tag. */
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
   * Where a downloaded image goes. It needs the content type `import`.
   * @default local
   */
  readonly imageDatastoreId?: string;
  /** @default on */
  readonly protection?: Protection;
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
    ...optionalProblem(["host"], node.host, hostRule),
    ...optionalProblem(["datastoreId"], node.datastoreId, datastoreRule),
    ...optionalProblem(["dataDatastoreId"], node.dataDatastoreId, datastoreRule),
    ...optionalProblem(["cores"], node.cores, coresRule(node.role)),
    ...optionalProblem(["memoryMiB"], node.memoryMiB, memoryRule(node.role)),
    ...optionalProblem(["rootVolumeSizeGiB"], node.rootVolumeSizeGiB, rootDiskRule),
    ...optionalProblem(["dataVolumeSizeGiB"], node.dataVolumeSizeGiB, dataDiskRule),
  ];
}

export function proxmoxProblems(site: ProxmoxSite): Problem[] {
  const nodes = sortedEntries(site.nodes);
  const cloning = site.templateVmId !== undefined;
  return [
    ...lanProblems(site, site.nodes),
    ...problem(["environment"], tagRule(site.environment)),
    ...(["host", "templateHost"] as const).flatMap((prop) => optionalProblem([prop], site[prop], hostRule)),
    ...(["datastoreId", "dataDatastoreId", "imageDatastoreId"] as const).flatMap((prop) =>
      optionalProblem([prop], site[prop], datastoreRule),
    ),
    ...optionalProblem(["networkBridge"], site.networkBridge, bridgeRule),
    ...optionalProblem(["templateVmId"], site.templateVmId, vmIdRule),
    ...problem(["templateHost"], site.templateHost && !cloning && "there is no template; name one, or remove this"),
    ...problem(
      ["imageDatastoreId"],
      site.imageDatastoreId && cloning && "no image is downloaded when there is a template; remove one of the two",
    ),
    ...nodes.flatMap(([name, node]) => under(["nodes", name], nodeProblems(node))),
    ...duplicateProblems([
      { path: ["templateVmId"], value: site.templateVmId, as: "the template's id" },
      ...nodes.map(([name, { vmId }]) => ({ path: ["nodes", name, "vmId"], value: vmId, as: `the id of ${name}` })),
    ]),
    // The provider does not move a running VM over to a new volume.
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

/** A locally administered MAC address made from the IP address, so that it is unique and survives a rebuild. */
export function vmMacAddress(address: string): string {
  const bytes = hostOf(address).split(".").map(Number);
  return [0x02, 0x54, ...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join(":");
}

const ENDPOINT = /^(https:\/\/(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?)(?:\/api2\/json)?\/*$/i;

export const endpointRule = patternRule(ENDPOINT, 'write the web interface\'s address, as in "https://pve.lan:8006"');

/** The provider adds `/api2/json` itself. */
export function normalEndpoint(endpoint: string): string {
  return endpoint.replace(ENDPOINT, "$1/").toLowerCase();
}
