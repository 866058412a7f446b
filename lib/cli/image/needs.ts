import { bareVersion } from "../../core/versions";
import { importedImageName, type TalosImage } from "../../modules/aws/rules/images";
import type { ClusterSpec } from "../../spec/cluster";

/** An image that the stack looks up by name. */
export interface Need extends TalosImage {
  /** The names of the nodes and pools that boot the image. */
  readonly users: readonly string[];
  readonly smallestRootVolumeGiB: number;
}

/** Returns each distinct image that the cluster needs. Nodes and pools with a `talos_ami` are skipped. */
export function neededImages({ images }: ClusterSpec, talosVersion: string): Need[] {
  const needs = new Map<string, Need>();
  for (const user of images.filter(({ amiId }) => !amiId)) {
    const { architecture = "amd64", extensions, kernelArgs, rootVolumeSizeGiB } = user;
    const image = { talosVersion, architecture, extensions, kernelArgs };
    const name = importedImageName(image);
    const { users = [], smallestRootVolumeGiB = Infinity } = needs.get(name) ?? {};
    needs.set(name, {
      ...image,
      users: [...users, user.name],
      smallestRootVolumeGiB: Math.min(smallestRootVolumeGiB, rootVolumeSizeGiB),
    });
  }
  return [...needs.values()];
}

export function describeImage({ talosVersion, architecture, extensions, kernelArgs = [] }: TalosImage): string {
  const additions = [...extensions, ...kernelArgs];
  return `Talos v${bareVersion(talosVersion)} ${architecture}${additions.length > 0 ? ` with ${additions.join(", ")}` : ""}`;
}
