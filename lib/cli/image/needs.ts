import {
  fixedNodesOf,
  karpenterPoolsOf,
  poolsOf,
  type TalosAwsVariables,
} from "../../config/platforms/talos-aws/variables";
import type { Burst } from "../../config/variables/burst";
import { groupPools } from "../../config/variables/pools";
import { importedImageName, type TalosImage } from "../../core/aws/images";
import { architectureOf } from "../../core/aws/instance-types";
import { DEFAULT_ROOT_VOLUME_GIB } from "../../core/aws/volumes";
import { sortedEntries, sortedUnique } from "../../core/collections";
import { poolArchitecture } from "../../core/karpenter";
import { bareVersion } from "../../core/versions";

/** An image that the stack looks up by name. */
export interface Need extends TalosImage {
  /** The nodes and pools that boot it. */
  readonly users: readonly string[];
  readonly smallestRootVolumeGiB: number;
}

/** One entry for each image. Nodes and pools with a `talos_ami` need none. */
export function neededImages(v: TalosAwsVariables | Burst): Need[] {
  const onAws = "enable_ccm" in v;
  const nodes = sortedEntries(onAws ? fixedNodesOf(v) : {}).map(([name, node]) => ({
    ...node,
    name,
    architecture: architectureOf(node.instanceType),
    extensions: undefined,
  }));
  const pools = sortedEntries(onAws ? { ...poolsOf(v), ...karpenterPoolsOf(v) } : groupPools(v)).map(
    ([name, pool]) => ({
      ...pool,
      name,
      architecture: poolArchitecture(pool),
    }),
  );
  const needs = new Map<string, Need>();
  for (const user of [...nodes, ...pools].filter(({ amiId }) => !(amiId ?? v.talos_ami))) {
    const { architecture, extensions = v.talos_extensions, rootVolumeSizeGiB = DEFAULT_ROOT_VOLUME_GIB } = user;
    const image = { talosVersion: v.talos_version, architecture, extensions: sortedUnique(extensions) };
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

export function describeImage({ talosVersion, architecture, extensions }: TalosImage): string {
  return `Talos v${bareVersion(talosVersion)} ${architecture}${extensions.length > 0 ? ` with ${extensions.join(", ")}` : ""}`;
}
