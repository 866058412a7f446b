/** Finds where a user's patches undo or contradict the built-in ones, given the patches that the machine really gets. */
import { isDeepStrictEqual } from "node:util";
import type { OurPatch } from "../assembler";
import { documentsIn, documentsOf, get, has, isDeletion, kindOf, listAt, nameOf, type Config } from "../model/config";
import { isOn } from "../model/schema";
import { refuse, warn, type Finding } from "./finding";

/** The settings that Talos refuses beside the document that replaces them. */
const SPELLINGS: readonly [old: string, document: string, newKey: string][] = [
  ["machine.network.nameservers", "ResolverConfig", "nameservers"],
  ["machine.network.searchDomains", "ResolverConfig", "searchDomains.domains"],
  ["machine.network.disableSearchDomain", "ResolverConfig", "searchDomains.disableDefault"],
  ["machine.network.hostname", "HostnameConfig", "hostname"],
  ["machine.features.stableHostname", "HostnameConfig", "auto"],
  ["machine.time.servers", "TimeSyncConfig", "ntp.servers"],
  ["machine.time.disabled", "TimeSyncConfig", "enabled"],
  ["machine.time.bootTimeout", "TimeSyncConfig", "bootTimeout"],
  ["machine.network.kubespan", "KubeSpanConfig", "enabled"],
  ["machine.systemDiskEncryption.state", "VolumeConfig STATE", "encryption"],
  ["machine.systemDiskEncryption.ephemeral", "VolumeConfig EPHEMERAL", "encryption"],
];

const ownerOf = (ours: readonly OurPatch[], prefix: string): OurPatch | undefined =>
  ours.findLast(({ sets }) => sets.some((path) => `${path.join(".")}.`.startsWith(`${prefix}.`)));

function spellingFindings(config: Config, ours: readonly OurPatch[]): Finding[] {
  return SPELLINGS.flatMap(([old, id, newKey]) => {
    const document = get(config, [id]);
    const isOldSet = has(config, old) && (!/Hostname$|Domain$|disabled$/.test(old) || isOn(get(config, old)));
    if (!isOldSet || !document || (newKey === "encryption" && !has(document, newKey))) return [];
    const [ofOld, ofNew] = [ownerOf(ours, old), ownerOf(ours, `${id}.${newKey}`)];
    if (ofOld) return refuse(true, `Talos refuses a ${id} beside ${old}, which follows ${ofOld.source}; patch ${old}`);
    const fix = ofNew ? `that follows ${ofNew.source}` : `set ${newKey} in a ${id} instead`;
    return refuse(true, `remove ${old}: Talos refuses it beside the ${id} document; ${fix}`);
  });
}

function holds(expected: unknown, actual: unknown): boolean {
  if (Array.isArray(expected))
    return expected.every((item) => [actual].flat().some((each) => isDeepStrictEqual(each, item)));
  return typeof expected === "boolean" ? isOn(actual) === expected : String(expected ?? "") === String(actual ?? "");
}

/** `alone` is the config with only the built-in patches. */
function undoneFindings(config: Config, alone: Config, ours: readonly OurPatch[]): Finding[] {
  return ours.flatMap((patch) =>
    patch.sets.flatMap((path) => {
      if (
        patch.ifChanged === "allow" ||
        ours.findLast(({ sets }) => sets.some((each) => isDeepStrictEqual(each, path))) !== patch
      )
        return [];
      const actual = get(config, path);
      const written = documentsOf(patch.patch)
        .map((document) => get(document, path))
        .find((value) => value !== undefined);
      const expected = patch.isAssumed ? written : get(alone, path);
      const isSame =
        patch.ifChanged === "refuse" && Array.isArray(expected)
          ? isDeepStrictEqual(expected, actual)
          : holds(expected, actual);
      if (isSame || (patch.isAssumed && actual === undefined)) return [];
      const name = nameOf(has(config, path[0] ?? "") || !get(alone, [path[0] ?? ""]) ? path : path.slice(0, 1));
      const verb = isDeletion(written) ? "is left unset because of" : "follows";
      return patch.ifChanged === "refuse"
        ? refuse(true, `remove ${name}: it ${verb} ${patch.source}`)
        : warn(true, `this replaces ${name}, which ${verb} ${patch.source}; remove it from the patch`);
    }),
  );
}

/** Finds settings that leave ours in place, and compete with them on the machine. */
function rivalFindings(config: Config, alone: Config, ours: readonly OurPatch[]): Finding[] {
  const ownerOfKind = (kinds: RegExp): string | undefined =>
    ours.find(({ sets }) => sets.some(([id = ""]) => kinds.test(kindOf(id))))?.source;
  const [links, resolver, dataVolume] = [/^(Link|Bond)Config$/, /^ResolverConfig$/, /^UserVolumeConfig$/].map(
    ownerOfKind,
  );
  const isAddressed = (device: unknown): boolean =>
    isOn(get(device, "dhcp")) || ["addresses", "cidr", "vip", "bond"].some((key) => has(device, key));
  // A selector that names one disk, or the system disk, was written with the other disks in mind.
  const mayTakeDataDisk = (match: unknown): boolean =>
    match !== undefined &&
    !/(^|[^!\s])\s*\bsystem_disk|serial|wwid|uuid|dev_path|bus_path|symlinks|model/.test(String(match));
  const volumes = documentsIn(config, "UserVolumeConfig", "RawVolumeConfig", "SwapVolumeConfig")
    .filter(([id, volume]) => !get(alone, [id]) && mayTakeDataDisk(get(volume, "provisioning.diskSelector.match")))
    .map(([id]) => nameOf([id]));
  return [
    ...warn(
      links && listAt(config, "machine.network.interfaces").some(isAddressed),
      `machine.network.interfaces applies beside the links that follow ${links}; remove it, unless it is for another port`,
    ),
    ...warn(
      resolver &&
        listAt(config, "ResolverConfig.nameservers").length > listAt(alone, "ResolverConfig.nameservers").length,
      `these nameservers are tried only after those that follow ${resolver}; list them there instead`,
    ),
    ...[...volumes, ...(has(config, "machine.disks") ? ["machine.disks"] : [])].flatMap((name) =>
      warn(
        dataVolume,
        `${name} may claim the disk that /var/mnt/data grows to fill, which follows ${dataVolume}; use /var/mnt/data, or select another disk`,
      ),
    ),
  ];
}

/** Finds settings with which a component exits, because of one of ours. */
function exclusionFindings(config: Config, ours: readonly OurPatch[]): Finding[] {
  const [flags, providers] = ["cluster.apiServer.extraArgs", "machine.kubelet.credentialProviderConfig.providers"];
  const [oidc, ecr] = [`${flags}.oidc-issuer-url`, providers].map((setting) => ownerOf(ours, setting)?.source);
  const names = listAt(config, providers).map((provider) => get(provider, "name"));
  return [
    ...refuse(
      oidc && has(config, `${flags}.authentication-config`),
      `the API server exits if it has authentication-config beside the flags that follow ${oidc}; keep one of the two`,
    ),
    ...refuse(
      ecr && new Set(names).size < names.length,
      `the kubelet exits if a credential provider is listed twice, and ECR's follows ${ecr}; remove it from the patch`,
    ),
  ];
}

export function overlapFindings(config: Config, alone: Config, ours: readonly OurPatch[]): Finding[] {
  return [
    ...spellingFindings(config, ours),
    ...undoneFindings(config, alone, ours),
    ...rivalFindings(config, alone, ours),
    ...exclusionFindings(config, ours),
  ];
}
