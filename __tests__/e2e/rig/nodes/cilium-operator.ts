import { isReady, type Client } from "../kubernetes/client";
import { defineKind } from "../kubernetes/definitions";
import type { Values } from "../stand-in/values";
import { isCiliumAgent } from "./kubelet";

/**
 * Emulates what Cilium's operator does to Nodes. As its ConfigMap says, it taints one whose agent is scheduled but not
 * ready, and removes that taint once the agent is ready.
 */
export async function syncCiliumTaint(api: Client, config: Values, node: Values, pods: Values[]) {
  const agent = pods.find(isCiliumAgent);
  const key = config["agent-not-ready-taint-key"];
  if (!agent || !key) return;
  const before: Values[] = node.spec.taints ?? [];
  const others = before.filter((taint) => taint.key !== key);
  const tainted = others.length < before.length;
  const setting = isReady(agent) ? "remove-cilium-node-taints" : "set-cilium-node-taints";
  if (tainted !== isReady(agent) || config[setting] !== "true") return;
  await api.call("PATCH", `/api/v1/nodes/${node.metadata.name}`, {
    metadata: { resourceVersion: node.metadata.resourceVersion },
    spec: { taints: tainted ? others : [...others, { key, effect: "NoSchedule" }] },
  });
}

/** The operator adds these kinds when it first starts, and no agent is ready before it has. */
export async function defineCiliumKinds(api: Client, pods: Values[]) {
  if (!pods.some(isCiliumAgent)) return;
  await defineKind(api, "cilium.io/v2", "CiliumLoadBalancerIPPool", "ciliumloadbalancerippools");
  await defineKind(api, "cilium.io/v2alpha1", "CiliumL2AnnouncementPolicy", "ciliuml2announcementpolicies");
}
