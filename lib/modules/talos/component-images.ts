import { valuesAt, type ConfigPatch } from "./config-patch";

const API_SERVER = "cluster.apiServer.image";
export const KUBELET = "machine.kubelet.image";
export const CONTROL_PLANE_IMAGES = [
  API_SERVER,
  "cluster.controllerManager.image",
  "cluster.scheduler.image",
  "cluster.proxy.image",
];

/** The settings that Talos derives from the Kubernetes version. */
export const COMPONENT_IMAGES = [...CONTROL_PLANE_IMAGES, KUBELET];

export function versionInTag(image: unknown): string | undefined {
  return /:v?(\d+\.\d+\.\d+)[^/]*$/.exec(String(image))?.[1];
}

/** Returns the Kubernetes version in the tag of the image that a patch gives this setting. */
function versionAt(patch: ConfigPatch, setting: string): string | undefined {
  return versionInTag(valuesAt(patch, setting).findLast(Boolean));
}

/** Returns the version that these patches, applied in order, give the API server. */
export function patchedApiServerVersion(patches: readonly ConfigPatch[]): string | undefined {
  return patches.map((patch) => versionAt(patch, API_SERVER)).findLast(Boolean);
}

/** Returns a message if a patch gives a Kubernetes component a different version from the cluster's. */
export function componentVersionAdvice(patch: ConfigPatch, kubernetesVersion: string): string | undefined {
  const setting = COMPONENT_IMAGES.find((each) => (versionAt(patch, each) ?? kubernetesVersion) !== kubernetesVersion);
  return (
    setting &&
    `${setting} is of Kubernetes ${versionAt(patch, setting)}, but kubernetes_version is ${kubernetesVersion}, and no check or upgrade order applies to a patch; remove it, or give it the cluster's version`
  );
}
