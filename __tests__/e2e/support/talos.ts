import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { must, run, type Rig } from "../rig";
import { issueAdmin } from "../rig/kubernetes/pki";
import type { Values } from "../rig/stand-in/values";
import { keyPairOf } from "../rig/talos/config";

/** The real `talosctl`, with the stack's `talosconfig` output. It throws if the command fails. */
export async function talosctl(rig: Rig, args: string[]) {
  const file = join(rig.project.dir, "talosconfig");
  writeFileSync(file, (await rig.outputs()).talosconfig);
  return must(run("talosctl", ["--talosconfig", file, ...args]));
}

/** Leaves the kubeconfig's certificate in the state with ten days to run, as if most of a year had passed. */
export async function ageKubeconfig(rig: Rig) {
  const state = JSON.parse((await must(rig.terraform(["state", "pull"]))).stdout);
  const [{ attributes }] = state.resources.find(({ type }: Values) => type === "talos_cluster_kubeconfig").instances;
  const { cert, key } = await issueAdmin(keyPairOf(rig.talos.controlPlanes[0]!.running!.cluster.ca), 10);
  Object.assign(attributes.kubernetes_client_configuration, { client_certificate: btoa(cert), client_key: btoa(key) });
  const file = join(rig.project.dir, "aged.tfstate");
  writeFileSync(file, JSON.stringify({ ...state, serial: state.serial + 1 }));
  await must(rig.terraform(["state", "push", file]));
}
