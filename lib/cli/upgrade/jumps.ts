import { sortedUnique } from "../../core/collections";
import { minorOf, runsOnTalosRule } from "../../core/versions";

export interface Versions {
  readonly talos: readonly string[];
  /** The Kubernetes versions of the control planes' components. */
  readonly components: readonly string[];
  readonly kubelets: readonly string[];
}

/** Kubernetes supports a kubelet that is this many minor versions older than the API server. */
const MOST_KUBELET_SKEW = 3;

const minorNumber = (version: string): number => Number(minorOf(version).split(".")[1]);

function stepProblems(product: string, variable: string, running: readonly string[], wanted: string): string[] {
  return sortedUnique(running.map(minorOf)).flatMap((minor) => {
    const distance = minorNumber(wanted) - minorNumber(minor);
    if (distance < 0)
      return `${product} ${minor} runs, and cannot go back to ${minorOf(wanted)}; set ${variable} to a release of ${minor}`;
    const next = `1.${minorNumber(minor) + 1}`;
    return distance > 1
      ? `${product} ${minor} runs, and goes up one minor version at a time; set ${variable} to a release of ${next} first`
      : [];
  });
}

/** Returns why the running versions cannot be taken to the wanted ones in one upgrade. Talos is upgraded first. */
export function jumpProblems(
  running: Versions,
  wanted: { readonly talos: string; readonly kubernetes: string },
): string[] {
  const unsupported = sortedUnique(running.components.map(minorOf)).filter(
    (minor) => minorNumber(minor) < minorNumber(wanted.kubernetes) && runsOnTalosRule(wanted.talos)(minor),
  );
  const stranded = sortedUnique(running.kubelets.map(minorOf)).filter(
    (minor) => minorNumber(wanted.kubernetes) - minorNumber(minor) > MOST_KUBELET_SKEW,
  );
  return [
    ...stepProblems("Talos", "talos_version", running.talos, wanted.talos),
    ...stepProblems("Kubernetes", "kubernetes_version", running.components, wanted.kubernetes),
    ...unsupported.map(
      (minor) =>
        `Talos ${minorOf(wanted.talos)} does not run Kubernetes ${minor}; upgrade Kubernetes first, with talos_version as it was`,
    ),
    ...stranded.map(
      (minor) =>
        `some kubelets are of ${minor}, too old for Kubernetes ${minorOf(wanted.kubernetes)}; upgrade them first, with kubernetes_version as it was`,
    ),
  ];
}
