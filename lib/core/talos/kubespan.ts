import { valueAt } from "../problems";
import { parsePatch, type ConfigPatch } from "./patches";

/** KubeSpan, Talos's WireGuard mesh between a cluster's nodes. */

/** UDP. It must be open at one end of each pair of nodes. */
export const KUBESPAN_PORT = 51820;

/** Talos's default for the tunnel, which fits a network of 1500. */
export const KUBESPAN_MTU = 1420;

/** For every node. Peers find each other through discovery. */
export const KUBESPAN_PATCH: ConfigPatch = {
  machine: { network: { kubespan: { enabled: true } } },
  cluster: { discovery: { enabled: true } },
};

const NEEDED_ON = ["machine.network.kubespan.enabled", "cluster.discovery.enabled"];

/** Judges a patch that is applied after `KUBESPAN_PATCH`. */
export function kubespanPatchRule(patch: ConfigPatch): string | undefined {
  const documents = [parsePatch(patch)].flat();
  if (documents.some((document) => valueAt(document, ["kind"]) === "KubeSpanConfig")) {
    return "Talos refuses a KubeSpanConfig beside the settings that turn KubeSpan on; patch machine.network.kubespan";
  }
  const off = NEEDED_ON.find((path) => documents.some((document) => valueAt(document, path.split(".")) === false));
  return off && `remove ${off}: KubeSpan needs it on every node`;
}
