import { kubeletLabelRule, nodeLabelProblems, taintRule } from "../../core/kubernetes";
import { eachEntry, problem, under, warning, type Problem } from "../../core/problems";
import { POOL_LABEL } from "../../modules/pools/pool";
import type { ClusterSpec } from "../../spec/cluster";

/** Validates the fixed nodes' labels and taints. Talos sets a control plane's as an administrator, so it may have any. */
export function nodeSchedulingProblems({ nodes }: ClusterSpec): Problem[] {
  const controlPlanes = Object.entries(nodes).filter(([, { role }]) => role === "control-plane");
  const repelsAddons = controlPlanes.every(([, { taints = [] }]) =>
    taints.some(({ key, effect }) => effect !== "PreferNoSchedule" && key !== "node-role.kubernetes.io/control-plane"),
  );
  return [
    ...eachEntry(["nodes"], nodes, ({ role, labels = {}, taints = [] }) => {
      // Talos keeps a control plane's taints in a map, so each key can have one effect.
      const slots = taints.map(({ key, effect }) => (role === "worker" ? `${key}:${effect}` : key));
      const repeated = slots.find((slot, index) => slots.indexOf(slot) !== index);
      return [
        ...under(["labels"], nodeLabelProblems(labels, role === "worker" ? kubeletLabelRule : () => undefined)),
        ...problem(["labels", POOL_LABEL], POOL_LABEL in labels && "this label marks the nodes of a pool; use another"),
        ...taints.flatMap((taint) => problem(["taints"], taintRule(taint))),
        ...problem(["taints"], repeated && `${repeated} is listed twice, and this node takes one; keep one`),
      ];
    }),
    ...controlPlanes
      .slice(0, 1)
      .flatMap(([name]) =>
        warning(
          ["nodes", name, "taints"],
          repelsAddons &&
            "every control plane has a taint of yours, and the add-ons run there; leave one without, or give each add-on a toleration",
        ),
      ),
  ];
}
