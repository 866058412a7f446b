import { valuesAt, type ConfigPatch } from "../../modules/talos/config-patch";

/** The settings that break joining. A worker in AWS cannot reach the VIP, so it needs KubePrism and discovery. */
const NEEDED_TO_JOIN = [
  ["machine.features.kubePrism.enabled", false],
  ["cluster.discovery.registries.service.disabled", true],
] as const;

/** Validates a patch that applies to the workers in AWS. */
export function burstPatchRule(patch: ConfigPatch): string | undefined {
  const [off] = NEEDED_TO_JOIN.find(([setting, value]) => valuesAt(patch, setting).includes(value)) ?? [];
  if (off) return `remove ${off}: workers in AWS could not find the control planes`;
  return valuesAt(patch, "kind").includes("HostnameConfig")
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

/** Warns about a patch that is usually meant only for the on-premises machines. */
export function burstPatchAdvice(patch: ConfigPatch): string | undefined {
  const found =
    valuesAt(patch, "kind")
      .map(String)
      .find((kind) => SITE_KINDS.test(kind)) ?? SITE_SETTINGS.find((setting) => valuesAt(patch, setting).length > 0);
  return (
    found && `${found} also applies to the workers in AWS, which are not on your network; check that it suits them`
  );
}
