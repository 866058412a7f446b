import { sortedUnique } from "../../core/collections";
import type { NodeRole } from "../../core/nodes";
import { given, problem, under, warning, type Problem } from "../../core/problems";
import { plainUserDataSizeRule, userDataSizeRule } from "../../modules/aws/rules/user-data";
import { rootVolumeRule } from "../../modules/aws/rules/volumes";
import { userPatches } from "../../modules/talos/assembler";
import { patchText } from "../../modules/talos/config-patch";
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
    return problem(
      [images.indexOf(other), "amiId"],
      `one image cannot boot both ${inWords(first)} and ${inWords(other)}; change a type, or give one its own talos_ami`,
    );
  });
}

export function imageProblems({ images }: ClusterSpec): Problem[] {
  const each = images.flatMap(({ amiId, extensions, rootVolumeSizeGiB }, index) => [
    ...warning([index, "amiId"], exampleIdAdvice(amiId)),
    ...given(
      ["talos_ami", "talos_extensions"],
      problem([index, "rootVolumeSizeGiB"], rootVolumeRule(Boolean(amiId) || extensions.length > 0)(rootVolumeSizeGiB)),
    ),
  ]);
  return under(["images"], sharedImageProblems(images), each);
}

/** Estimates whether the machine config of a role fits into EC2's user data. */
export function userDataProblems({ talos, nodePools }: TalosClusterSpec, role: NodeRole): Problem[] {
  const list = role === "worker" ? "workerPatches" : "controlPlanePatches";
  const patches = userPatches(talos, role).map(patchText);
  const forKarpenter = role === "worker" && Object.keys(nodePools).length > 0;
  return [userDataSizeRule(role, patches), forKarpenter && plainUserDataSizeRule(patches)].flatMap((message) =>
    problem(["talos", talos[list].length > 0 ? list : "patches"], message),
  );
}
