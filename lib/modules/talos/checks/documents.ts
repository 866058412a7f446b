/** Validates the documents other than the main one, once every patch has been merged into them. */
import { words } from "../../../core/collections";
import { fieldOf } from "../model/schema";
import { DOCUMENT_SCHEMAS } from "../model/document-schemas";
import { documentsIn, get, has, kindOf, listAt, mapAt, nameOf, type Settings } from "../model/config";
import { refuse, warn, type ConfigCheck, type Finding } from "./finding";
import { encryptionFindings } from "./machine";

/** The settings that a kind needs, besides its name. */
const REQUIRED: Readonly<Record<string, string>> = {
  BondConfig: "links bondMode",
  EventSinkConfig: "endpoint",
  ExistingVolumeConfig: "discovery.volumeSelector.match",
  ExternalVolumeConfig: "filesystemType mount.virtiofs.tag",
  HCloudVIPConfig: "link",
  KmsgLogConfig: "url",
  Layer2VIPConfig: "link",
  LinkAliasConfig: "selector.match",
  NetworkRuleConfig: "portSelector.ports",
  RawVolumeConfig: "provisioning.diskSelector.match",
  StaticHostConfig: "hostnames",
  SwapVolumeConfig: "provisioning.diskSelector.match",
  TCPProbeConfig: "endpoint",
  VLANConfig: "vlanID parent",
  VRFConfig: "table",
  WatchdogTimerConfig: "device",
};

/** The kinds that need one of these settings. Each can hold a secret, so a secret patch may supply it. */
const SECRET: Readonly<Record<string, string>> = {
  ExtensionServiceConfig: "environment configFiles",
  HCloudVIPConfig: "apiToken",
  SideroLinkConfig: "apiUrl",
  WireguardConfig: "privateKey",
};

/** The settings of a kind that exclude each other. */
const EXCLUSIVE: Readonly<Record<string, string>> = {
  RegistryAuthConfig: "username auth identityToken",
  TimeSyncConfig: "ntp ptp",
};

const listedFor = (table: Readonly<Record<string, string>>, kind: string): string[] =>
  table[kind] ? words(table[kind]) : [];

/** Returns a size in bytes, or NaN for a relative one. */
function bytesOf(size: unknown): number {
  const [, amount = "", unit = "", binary] = /^([\d.,]+)\s*([kmgtpe]?)(i?)b?$/i.exec(String(size)) ?? [];
  const power = unit ? "kmgtpe".indexOf(unit.toLowerCase()) + 1 : 0;
  return parseFloat(amount.replaceAll(",", "")) * (binary ? 1024 : 1000) ** power;
}

function volumeFaults(kind: string, volume: Settings): (string | false)[] {
  const type = kind === "UserVolumeConfig" ? String(volume.volumeType ?? "partition").toLowerCase() : "partition";
  const [min, max] = ["minSize", "maxSize"].map((key) => get(volume, ["provisioning", key]));
  const isSized = min !== undefined || max !== undefined;
  const isOwn = kind !== "VolumeConfig";
  if (type === "directory") {
    const stray = ["provisioning", "encryption", "filesystem", "mount"].find((key) => has(volume, key));
    return [stray !== undefined && `is a directory, so it can have no ${stray}; remove that`];
  }
  return [
    kind === "UserVolumeConfig" &&
      !has(volume, "provisioning.diskSelector.match") &&
      "needs provisioning.diskSelector.match",
    isOwn && type === "partition" && !isSized && "needs provisioning.minSize or maxSize",
    type === "disk" &&
      (isSized || has(volume, "provisioning.grow")) &&
      "takes a whole disk; remove minSize, maxSize and grow",
    bytesOf(min) > bytesOf(max) && "has a minSize above its maxSize; change one of the two",
    String(min).startsWith("-") && "has a negative minSize; only maxSize may be",
    !isOwn &&
      volume.name === "STATE" &&
      Object.keys(mapAt(volume, "provisioning")).length > 0 &&
      "has a fixed size; remove provisioning",
    has(volume, "encryption.keys") && !has(volume, "encryption.provider") && "needs encryption.provider: luks2",
    get(volume, "filesystem.projectQuotaSupport") === true &&
      get(volume, "filesystem.type") === "ext4" &&
      "has project quotas, which need xfs",
  ];
}

function kindFaults(kind: string, document: Settings): (string | false)[] {
  if (/^(User|Raw|Swap)?VolumeConfig$/.test(kind)) return volumeFaults(kind, document);
  if (kind === "HostnameConfig") {
    const isStatic = has(document, "hostname");
    return [isStatic && !/^off$/i.test(String(document.auto ?? "off")) && 'has a hostname, so it needs auto: "off"'];
  }
  if (kind === "WatchdogTimerConfig")
    return [/^[1-9]s$|^\d{1,4}ms$/.test(String(document.timeout)) && "needs a timeout of 10s or more"];
  const lacks = (list: string, key: string): string | false =>
    listAt(document, list).some((entry) => !has(entry, key)) && `needs ${key} in each entry of ${list}`;
  return [
    lacks("configFiles", "content"),
    lacks("configFiles", "mountPath"),
    lacks("endpoints", "url"),
    lacks("addresses", "address"),
    lacks("peers", "publicKey"),
    has(document, "duidRaw") !== (document.clientIdentifier === "duid") &&
      "needs duidRaw and clientIdentifier: duid together",
  ];
}

function findingsOf(id: string, document: Settings): Finding[] {
  const [kind, name] = [kindOf(id), nameOf([id])];
  const isNamed =
    fieldOf(fieldOf(DOCUMENT_SCHEMAS, kind), "name") && !/^(TrustedRoots|PCIDriverRebind)Config$/.test(kind);
  const missing = [...(isNamed ? ["name"] : []), ...listedFor(REQUIRED, kind)].filter((key) => !has(document, key));
  const secrets = listedFor(SECRET, kind);
  const rivals = listedFor(EXCLUSIVE, kind).filter((key) => has(document, key));
  return [
    ...refuse(missing.length > 0, `${name} needs ${missing.join(" and ")}`),
    ...warn(
      secrets.length > 0 && !secrets.some((key) => has(document, key)),
      `${name} needs ${secrets.join(" or ")}; add it, unless a secret patch does`,
    ),
    ...refuse(rivals.length > 1, `${name} has both ${rivals.join(" and ")}; keep one`),
    ...kindFaults(kind, document).flatMap((fault) => refuse(fault, `${name} ${fault}`)),
    ...(has(document, "encryption") ? encryptionFindings(`${name}.encryption`, document.encryption) : []),
  ];
}

export const documentFindings: ConfigCheck = (config) =>
  documentsIn(config, ...Object.keys(DOCUMENT_SCHEMAS)).flatMap(([id, document]) => findingsOf(id, document));
