import { valueAt } from "../problems";
import { parsePatch, type ConfigPatch } from "./patches";

/** The settings that Talos derives from the Kubernetes version. */
const API_SERVER = "cluster.apiServer.image";
const IMAGES = [
  API_SERVER,
  "cluster.controllerManager.image",
  "cluster.scheduler.image",
  "cluster.proxy.image",
  "machine.kubelet.image",
];

/** The Kubernetes version in the tag of the image that a patch gives this setting. */
function versionAt(patch: ConfigPatch, setting: string): string | undefined {
  const documents = parsePatch(patch);
  if (typeof documents === "string") return undefined;
  const image = documents.map((document) => valueAt(document, setting.split("."))).findLast(Boolean);
  return /:v?(\d+\.\d+\.\d+)[^/]*$/.exec(String(image))?.[1];
}

/** The version that these patches, applied in order, give the API server. */
export function patchedApiServerVersion(patches: readonly ConfigPatch[]): string | undefined {
  return patches.map((patch) => versionAt(patch, API_SERVER)).findLast(Boolean);
}

/** Objects to a patch that gives a Kubernetes component another version than the cluster's. */
export function componentVersionAdvice(patch: ConfigPatch, kubernetesVersion: string): string | undefined {
  const setting = IMAGES.find((each) => (versionAt(patch, each) ?? kubernetesVersion) !== kubernetesVersion);
  return (
    setting &&
    `${setting} is of Kubernetes ${versionAt(patch, setting)}, but kubernetes_version is ${kubernetesVersion}, and no check or upgrade order applies to a patch; remove it, or give it the cluster's version`
  );
}
