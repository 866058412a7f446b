/** Joins a user's setting and a built-in one where both can hold, but Talos's merge would drop one or repeat it. */
import { isDeepStrictEqual } from "node:util";
import { isMap } from "../../core/collections";
import type { NodeRole } from "../../core/nodes";
import type { ConfigPatch } from "./config-patch";
import { documentsIn, documentsOf, get, has, listAt, type Config } from "./model/config";
import { generatedConfig } from "./model/defaults";
import { applyPatch } from "./model/merge";
import { admissionPluginsPatch, CRI_CUSTOMIZATION, GPU_ADMISSION_PLUGIN, NVIDIA_RUNTIME } from "./patches";

function admissionPlugins(config: Config): ConfigPatch[] {
  const listed = (verb: string): string[] =>
    [get(config, `cluster.apiServer.extraArgs.${verb}-admission-plugins`) ?? []]
      .flat()
      .join(",")
      .split(/\s*,\s*/)
      .filter(Boolean);
  if ([...listed("enable"), ...listed("disable")].includes(GPU_ADMISSION_PLUGIN)) return [];
  return [admissionPluginsPatch([...listed("enable"), GPU_ADMISSION_PLUGIN])];
}

/** The API server exits if an exemption is listed twice, and Talos appends to its own list, which has kube-system. */
function podSecurityExemptions(config: Config): ConfigPatch[] {
  const plugin = listAt(config, "cluster.apiServer.admissionControl").find(
    (each) => get(each, "name") === "PodSecurity",
  );
  const [configuration, listed] = [get(plugin, "configuration"), get(plugin, "configuration.exemptions")];
  if (!isMap(configuration) || !isMap(listed)) return [];
  const exemptions = Object.fromEntries(
    Object.entries(listed).map(([kind, names]) => [kind, Array.isArray(names) ? [...new Set(names)] : names]),
  );
  if (isDeepStrictEqual(exemptions, listed)) return [];
  return [{ $patch: "delete" }, { configuration: { ...configuration, exemptions } }].map((entry) => ({
    cluster: { apiServer: { admissionControl: [{ name: "PodSecurity", ...entry }] } },
  }));
}

/** A node does not boot if containerd's customization is listed twice, so NVIDIA's runtime goes into the user's file. */
function containerdCustomization(config: Config): ConfigPatch[] {
  const contents = listAt(config, "machine.files")
    .filter((file) => get(file, "path") === CRI_CUSTOMIZATION)
    .map((file) => String(get(file, "content") ?? ""));
  const [ours, theirs = ""] = contents;
  if (contents.length !== 2 || ours !== `${NVIDIA_RUNTIME.table}\n${NVIDIA_RUNTIME.setting}\n`) return [];
  // TOML allows each table and each key only once.
  const content = /^\s*default_runtime_name\s*=/m.test(theirs)
    ? theirs
    : theirs.includes(NVIDIA_RUNTIME.table)
      ? theirs.replace(NVIDIA_RUNTIME.table, `$&\n${NVIDIA_RUNTIME.setting}`)
      : `${theirs}\n${ours}`;
  return [{ $patch: "delete" }, { $patch: "delete" }, { op: "create", content }].map((entry) => ({
    machine: { files: [{ path: CRI_CUSTOMIZATION, ...entry }] },
  }));
}

/** A patch to a volume erases its disk selector and sizes. If that leaves it invalid, the last ones are put back. */
function volumeProvisioning(config: Config, patches: readonly ConfigPatch[]): ConfigPatch[] {
  const documents = patches.flatMap(documentsOf);
  return documentsIn(config, "UserVolumeConfig").flatMap(([id, volume]) => {
    const last = (...path: string[]): unknown =>
      documents.map((each) => get(each, [id, "provisioning", ...path])).findLast((value) => value !== undefined);
    const [match, minSize, maxSize] = [last("diskSelector", "match"), last("minSize"), last("maxSize")];
    const type = get(volume, "volumeType") ?? "partition";
    const isSized = type === "disk" || has(volume, "provisioning.minSize") || has(volume, "provisioning.maxSize");
    const isIntact = type === "directory" || (isSized && has(volume, "provisioning.diskSelector.match"));
    if (isIntact || [match, minSize, maxSize].some(isMap) || match === undefined) return [];
    const provisioning = { diskSelector: { match }, ...(type !== "disk" && { minSize, maxSize }) };
    return [{ apiVersion: "v1alpha1", kind: "UserVolumeConfig", name: volume.name, provisioning }];
  });
}

/** Returns the patches to apply after `patches`, which are all of a machine's own and the user's. */
export function repairsAfter(role: NodeRole, patches: readonly ConfigPatch[]): ConfigPatch[] {
  const config = patches.reduce<Config>((before, patch) => applyPatch(before, patch).config, generatedConfig(role));
  return [
    ...(role === "worker" ? [] : [...admissionPlugins(config), ...podSecurityExemptions(config)]),
    ...containerdCustomization(config),
    ...volumeProvisioning(config, patches),
  ];
}
