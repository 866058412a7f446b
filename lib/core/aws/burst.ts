import { valueAt } from "../problems";
import { parsePatch, type ConfigPatch } from "../talos/patches";

/** Rules for AWS workers of a cluster that runs elsewhere. */

/** A security group takes 60 inbound rules, and one is for the workers themselves. */
const MOST_SITE_RANGES = 59;

export function siteRangeCountRule({ length }: readonly string[]): string | undefined {
  return length > MOST_SITE_RANGES
    ? `${length} ranges do not fit a security group; merge them into ${MOST_SITE_RANGES} at most`
    : undefined;
}

const at = (document: unknown, path: string): unknown => valueAt(document, path.split("."));

/** The VIP is on the site's network, so a worker in AWS finds the control planes through these alone. */
const NEEDED_TO_JOIN = [
  ["machine.features.kubePrism.enabled", false],
  ["cluster.discovery.registries.service.disabled", true],
] as const;

/** Judges a patch that reaches the workers in AWS. */
export function burstPatchRule(patch: ConfigPatch): string | undefined {
  const documents = [parsePatch(patch)].flat();
  const [off] = NEEDED_TO_JOIN.find(([path, value]) => documents.some((each) => at(each, path) === value)) ?? [];
  if (off) return `remove ${off}: workers in AWS could not find the control planes`;
  return documents.some((each) => at(each, "kind") === "HostnameConfig")
    ? "the cloud controller finds a worker in AWS by the name that EC2 gave it; remove the HostnameConfig"
    : undefined;
}

const SITE_KINDS = /^(Link|LinkAlias|Bond|Bridge|VLAN|DHCPv4|Resolver|TimeSync|KubeSpanEndpoints)Config$/;
const SITE_SETTINGS = [
  "machine.network.interfaces",
  "machine.network.nameservers",
  "machine.kubelet.nodeIP",
  "machine.time.servers",
  "machine.install.image",
];

/** Points out a patch that usually describes the site's machines. */
export function burstPatchAdvice(patch: ConfigPatch): string | undefined {
  const documents = [parsePatch(patch)].flat();
  const found =
    documents.map((each) => String(at(each, "kind"))).find((kind) => SITE_KINDS.test(kind)) ??
    SITE_SETTINGS.find((path) => documents.some((each) => at(each, path) !== undefined));
  return (
    found && `${found} also applies to the workers in AWS, which are not on your network; check that it suits them`
  );
}
