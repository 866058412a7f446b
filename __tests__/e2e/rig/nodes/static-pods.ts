import { podPath, type Client } from "../kubernetes/client";
import type { Values } from "../stand-in/values";
import type { TalosNode } from "../talos/node";
import { COMPONENTS } from "../talos/resources";

const CONFIG_VERSION = "talos.dev/config-version";

/** Keeps the mirror pods of a control plane's static pods in step with its config. `pods` are those on its Node. */
export async function syncStaticPods(api: Client, nodeName: string, node: TalosNode, pods: Values[]) {
  for (const [name, section] of Object.entries(COMPONENTS)) {
    const version = String(node.revisionOf(section));
    const found = pods.find(({ metadata }) => metadata.name === `${name}-${nodeName}`);
    if (found?.metadata.annotations[CONFIG_VERSION] === version) continue;
    if (found)
      await api.call("DELETE", podPath(found), { gracePeriodSeconds: 0, preconditions: { uid: found.metadata.uid } });
    await api.call("POST", "/api/v1/namespaces/kube-system/pods", {
      metadata: {
        name: `${name}-${nodeName}`,
        labels: { "k8s-app": name },
        annotations: { "kubernetes.io/config.mirror": version, [CONFIG_VERSION]: version },
      },
      spec: {
        nodeName,
        hostNetwork: true,
        tolerations: [{ operator: "Exists" }],
        containers: [{ name, image: node.running!.cluster[section].image }],
      },
    });
  }
}
