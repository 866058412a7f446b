/** Validates the `machine` section. Talos itself refuses some of these faults, and the others break the running node. */
import { kubeletLabelRule, labelKeyRule, labelValueRule, TAINT_EFFECTS } from "../../../core/kubernetes";
import { minorOf } from "../../../core/versions";
import { get, has, listAt, mapAt, nameOf, type Config } from "../model/config";
import { isOn } from "../model/schema";
import { CRI_CUSTOMIZATION } from "../patches";
import { firstRepeated, refuse, warn, type ConfigCheck, type Finding } from "./finding";

/** Validates the keys of a volume's encryption. `name` is the setting that holds `keys`. */
export function encryptionFindings(name: string, encryption: unknown): Finding[] {
  const keys = listAt(encryption, "keys");
  const isEmpty = (key: unknown): boolean => !["static", "nodeID", "kms", "tpm"].some((kind) => has(key, kind));
  return [
    ...warn(keys.length === 0, `${name} has no keys; add one, unless a secret patch does`),
    ...refuse(
      firstRepeated(keys.map((key) => get(key, "slot") ?? 0)) !== undefined,
      `${name} has two keys in one slot, as lists from several patches are joined; give each its own slot`,
    ),
    ...refuse(keys.some(isEmpty), `${name} has a key of no kind; give it nodeID: {}, tpm: {}, kms or static`),
  ];
}

const install: ConfigCheck = (config, { platform }) => {
  const settings = mapAt(config, "machine.install");
  const useKernelArgs = "remove it, and list them in kernel_args, which puts them in the image";
  // Only on bare metal does Talos install itself from the config. Elsewhere the machine boots a finished image.
  const isRefused = platform === "metal" && isOn(settings.grubUseUKICmdline);
  return [
    ...(isRefused ? refuse : warn)(
      has(settings, "extraKernelArgs"),
      `Talos ${isRefused ? "refuses" : "may ignore"} machine.install.extraKernelArgs; ${useKernelArgs}`,
    ),
    ...refuse(has(settings, "extensions"), "remove machine.install.extensions: Talos ignores it; use talos_extensions"),
  ];
};

function fileFindings(config: Config): Finding[] {
  const files = listAt(config, "machine.files").map((file) => ({
    op: get(file, "op"),
    path: String(get(file, "path")),
  }));
  const mayCreate = (path: string): boolean =>
    /^\/*var\/|^\/etc\/kubernetes\/manifests\/[^/]+$/.test(path) || path === CRI_CUSTOMIZATION;
  return [
    ...refuse(
      files.some(({ op }) => !["create", "append", "overwrite"].includes(String(op))),
      "an entry of machine.files has no valid op, so the node would not boot; write create, append or overwrite",
    ),
    ...refuse(
      files.some(({ op, path }) => op === "create" && !mayCreate(path)),
      `machine.files creates a file outside /var, so the node would not boot; move it there, or to ${CRI_CUSTOMIZATION}`,
    ),
    ...refuse(
      files.filter(({ path }) => path === CRI_CUSTOMIZATION).length > 1,
      `machine.files has ${CRI_CUSTOMIZATION} twice, so the node would not boot; join the two`,
    ),
  ];
}

function diskFindings(config: Config): Finding[] {
  const sizes = listAt(config, "machine.disks").flatMap((disk) => listAt(disk, "partitions").slice(0, -1));
  return [
    ...refuse(
      sizes.some((partition) => !get(partition, "size")),
      "a partition of machine.disks with no size takes the rest of its disk; make it the last",
    ),
    ...Object.entries(mapAt(config, "machine.systemDiskEncryption")).flatMap(([volume, encryption]) =>
      encryption ? encryptionFindings(`machine.systemDiskEncryption.${volume}`, encryption) : [],
    ),
  ];
}

/** Splits an entry of `machine.nodeTaints`, which is `value:Effect` or only the effect. */
function taintParts(written: unknown): { value: string; effect: string } {
  const [, value = "", effect = ""] = /^(?:([^:]*):)?(.*)$/s.exec(String(written ?? "")) ?? [];
  return { value, effect };
}

const scheduling: ConfigCheck = (config, { role }) => {
  const eachEntry = (setting: string, rule: (key: string, value: unknown) => string | false | undefined): Finding[] =>
    Object.entries(mapAt(config, `machine.${setting}`)).flatMap(([key, value]) => {
      const fault = labelKeyRule(key) ? "not a name that Kubernetes accepts; correct it" : rule(key, value);
      return refuse(fault, `${nameOf(["machine", setting, key])}: ${fault}`);
    });
  const isWorker = role === "worker";
  const registered = listAt(config, "machine.kubelet.extraConfig.registerWithTaints").map((taint) => get(taint, "key"));
  const flagged = String(get(config, "machine.kubelet.extraArgs.register-with-taints") ?? "").split(/[=:,]/);
  return [
    ...eachEntry("nodeAnnotations", () => undefined),
    ...eachEntry(
      "nodeLabels",
      (key, value) => labelValueRule(String(value ?? "")) ?? (isWorker && kubeletLabelRule(key)),
    ),
    ...eachEntry("nodeTaints", (key, written) => {
      const { value, effect } = taintParts(written);
      if (!TAINT_EFFECTS.some((known) => known === effect))
        return `write value:Effect, with one of ${TAINT_EFFECTS.join(", ")}`;
      const isLate = isWorker && ![...registered, ...flagged].includes(key);
      return (
        labelValueRule(value) ??
        (isLate && "a worker may not taint itself once it has joined; use the taints of its node or pool")
      );
    }),
  ];
};

const features: ConfigCheck = (config, { role, talosVersion }) => {
  const isSet = (feature: string): boolean => isOn(get(config, `machine.features.${feature}`));
  return [
    ...refuse(
      role === "worker" && isSet("kubernetesTalosAPIAccess.enabled"),
      "Talos refuses machine.features.kubernetesTalosAPIAccess on a worker; move it to control_plane_patches",
    ),
    ...refuse(
      minorOf(talosVersion) !== "1.12" && isSet("hostDNS.forwardKubeDNSToHost") && !isSet("hostDNS.enabled"),
      "machine.features.hostDNS is off and still gets CoreDNS's queries; set its forwardKubeDNSToHost to false too",
    ),
  ];
};

export const machineFindings: ConfigCheck = (config, target) => [
  ...install(config, target),
  ...fileFindings(config),
  ...diskFindings(config),
  ...scheduling(config, target),
  ...features(config, target),
  ...refuse(has(config, "persist") && !isOn(config.persist), "remove persist: Talos always keeps its config"),
  ...refuse(
    listAt(config, "machine.logging.destinations").some((each) => !has(each, "endpoint") || !has(each, "format")),
    "an entry of machine.logging.destinations lacks its endpoint or format; give it both, as in format: json_lines",
  ),
  ...["mirrors", "config"].flatMap((section) =>
    refuse(
      Object.values(mapAt(config, `machine.registries.${section}`)).includes(null),
      `an entry of machine.registries.${section} is empty; fill it in, or remove it`,
    ),
  ),
];
