import { filterValues, sortedUnique } from "../../core/collections";
import type { NodeRole } from "../../core/nodes";
import { given, problem, under, warning, type Path, type Problem } from "../../core/problems";
import { plainUserDataSizeRule, userDataSizeRule } from "../../modules/aws/rules/user-data";
import { rootVolumeRule } from "../../modules/aws/rules/volumes";
import { userPatches } from "../../modules/talos/assembler";
import { patchText, type ConfigPatch } from "../../modules/talos/config-patch";
import { isPlain } from "../../modules/talos/schematic";
import type { ClusterSpec, ImageSpec, TalosClusterSpec } from "../../spec/cluster";
import { exampleIdAdvice } from "../aws/checks";

function inWords({ name, isPool, hardware, architecture }: ImageSpec): string {
  return `${isPool ? `pool ${name}` : name} (${hardware}, ${architecture})`;
}

/** Validates that all users of an AMI have one architecture, and reports the first node or pool that differs. */
function sharedImageProblems(images: readonly ImageSpec[]): Problem[] {
  return sortedUnique(images.flatMap(({ amiId }) => amiId ?? [])).flatMap((id) => {
    const [first, ...others] = images.filter(({ amiId, architecture }) => amiId === id && architecture);
    const other = others.find(({ architecture }) => architecture !== first?.architecture);
    if (!first || !other) return [];
    if (first.isPool && other.isPool && first.name === other.name) {
      return problem(
        [images.indexOf(other), "amiId"],
        `one image cannot boot both architectures of pool ${other.name}; remove talos_ami, or give each architecture its own pool`,
      );
    }
    return problem(
      [images.indexOf(other), "amiId"],
      `one image cannot boot both ${inWords(first)} and ${inWords(other)}; change a type, or give one its own talos_ami`,
    );
  });
}

export function imageProblems({ images }: ClusterSpec): Problem[] {
  const each = images.flatMap(({ amiId, rootVolumeSizeGiB, ...schematic }, index) => [
    ...warning([index, "amiId"], exampleIdAdvice(amiId)),
    ...given(
      ["talos_ami", "talos_extensions", "kernel_args"],
      problem([index, "rootVolumeSizeGiB"], rootVolumeRule(Boolean(amiId) || !isPlain(schematic))(rootVolumeSizeGiB)),
    ),
  ]);
  return under(["images"], sharedImageProblems(images), each);
}

/** Estimates whether the machine config of a role fits into EC2's user data. */
export function userDataProblems(
  { talos, nodes, pools, nodePools, hosting }: TalosClusterSpec,
  role: NodeRole,
): Problem[] {
  const sizeProblems = (path: Path, own: readonly ConfigPatch[], forKarpenter: boolean): Problem[] => {
    const patches = [...userPatches(talos, role), ...own].map(patchText);
    return [userDataSizeRule(role, patches), forKarpenter && plainUserDataSizeRule(patches)].flatMap((message) =>
      problem(path, message),
    );
  };
  const list = role === "worker" ? "workerPatches" : "controlPlanePatches";
  const forKarpenter = role === "worker" && Object.keys(nodePools).length > 0;
  const shared = sizeProblems(["talos", talos[list].length > 0 ? list : "patches"], [], forKarpenter);
  if (shared.length > 0) return shared;
  const inEc2 = {
    nodes: filterValues(nodes, (node) => hosting.inAws && node.role === role),
    pools: role === "worker" ? pools : {},
  };
  return Object.entries(inEc2).flatMap(([kind, machines]) =>
    Object.entries(machines).flatMap(([name, { patches }]) =>
      patches ? sizeProblems([kind, name, "patches"], patches, forKarpenter && kind === "pools") : [],
    ),
  );
}
