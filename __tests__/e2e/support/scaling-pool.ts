/** A pool of Node objects before the real scheduler, with the parts of the two autoscalers played by their documented rules. */
import { setTimeout as sleep } from "node:timers/promises";
import { freePort, Program } from "../rig/process";
import type { Rig } from "../rig";

export type Autoscaler = "cluster-autoscaler" | "karpenter";

/** The Kubernetes API through `kubectl proxy`, since a process per call would take most of the time. */
export async function apiOf(rig: Rig) {
  const port = freePort();
  await new Program("kubectl", ["--kubeconfig", rig.kubernetes.kubeconfig, "proxy", `--port=${port}`]).until(
    /Starting to serve/,
  );
  return async (method: string, path: string, body?: object) => {
    const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
    const response = await fetch(`http://127.0.0.1:${port}${path}`, {
      method,
      headers: { "content-type": type },
      body: body && JSON.stringify(body),
    });
    const answer: any = await response.json();
    if (!response.ok && !(method === "DELETE" && response.status === 404)) throw new Error(answer.message);
    return answer;
  };
}

export interface PoolFacts {
  name: string;
  labels: Record<string, string>;
  taints: object[];
  allocatableMiB: number;
  /** From the scaler's Helm values. */
  nodesPerReplica: number;
  /** From the group's tags. Karpenter has no such bound. */
  scaleDownUtilization: number;
}

const mib = (quantity = "0Mi") => Number.parseInt(quantity) * (quantity.endsWith("Gi") ? 1024 : 1);
const requestOf = (pod: any) => mib(pod.spec.containers[0].resources.requests.memory);
const sum = (pods: any[]) => pods.reduce((total, pod) => total + requestOf(pod), 0);
const isUnschedulable = (pod: any) =>
  !pod.spec.nodeName && pod.status.conditions?.some(({ reason }: any) => reason === "Unschedulable");

/** Puts each size in the first bin that has room, largest first, and gives those that fit nowhere. */
function pack(sizes: number[], free: number[]) {
  return sizes
    .sort((a, b) => b - a)
    .filter((size) => {
      const bin = free.findIndex((room) => room >= size);
      if (bin >= 0) free[bin]! -= size;
      return bin < 0;
    });
}

export class ScalingPool {
  readonly nodes: string[] = [];
  private made = 0;
  private replicas = 0;
  private readonly load = new Map<string, number>();

  constructor(
    private readonly api: Awaited<ReturnType<typeof apiOf>>,
    private readonly facts: PoolFacts,
  ) {}

  /** What real pods request, in nodes' worth of allocatable memory. */
  get requested() {
    return [...this.load.values()].reduce((total, size) => total + size, 0) / this.facts.allocatableMiB;
  }

  async addNodes(count: number) {
    const { name, labels, taints, allocatableMiB } = this.facts;
    const allocatable = { cpu: "4", memory: `${allocatableMiB}Mi`, pods: "110" };
    for (let added = 0; added < count; added++) {
      const node = `${name}-${++this.made}`;
      const metadata = { name: node, labels: { ...labels, "kubernetes.io/hostname": node } };
      await this.api("POST", "/api/v1/nodes", {
        metadata,
        spec: { taints },
        status: { capacity: allocatable, allocatable },
      });
      this.nodes.push(node);
    }
  }

  /** Adds real pods of `share` of a node each. The scheduler places them, on `node` if that is given. */
  async addPods(count: number, share: number, node?: (index: number) => string) {
    for (let index = 0; index < count; index++) {
      await this.createPod(`load-${++this.made}`, Math.floor(share * this.facts.allocatableMiB), node?.(index));
    }
  }

  /** Deletes every real pod that `goes`. */
  async removePods(goes: (index: number) => boolean) {
    for (const name of [...this.load.keys()].filter((_, index) => goes(index))) {
      await this.api("DELETE", `/api/v1/namespaces/default/pods/${name}`);
      this.load.delete(name);
    }
  }

  /** Plays the proportional autoscaler, then waits until the scheduler has bound or refused every pod. */
  async rest() {
    const replicas = Math.max(1, Math.ceil(this.nodes.length / this.facts.nodesPerReplica));
    if (replicas !== this.replicas) {
      await this.api("PATCH", `/apis/apps/v1/namespaces/headroom/deployments/${this.facts.name}/scale`, {
        spec: { replicas },
      });
    }
    this.replicas = replicas;
    for (const deadline = Date.now() + 240_000; Date.now() < deadline; await sleep(150)) {
      const pods = (await this.api("GET", `/api/v1/pods?labelSelector=cdktf-clusters/pool=${this.facts.name}`)).items;
      const free = this.nodes.map(
        (node) => this.facts.allocatableMiB - sum(pods.filter((pod: any) => pod.spec.nodeName === node)),
      );
      const waiting = pods.filter((pod: any) => !pod.spec.nodeName);
      // A refusal is final only if it is of a placeholder and no node has room for that. A real pod is owed a preemption.
      const refused = (pod: any) =>
        isUnschedulable(pod) &&
        (pod.metadata.namespace === "headroom" || this.isFull(pods, pod)) &&
        requestOf(pod) > Math.max(0, ...free);
      if (
        pods.length === replicas + this.load.size &&
        waiting.every(refused) &&
        pods.every((pod: any) => !pod.metadata.deletionTimestamp)
      ) {
        const placeholders = waiting.filter((pod: any) => pod.metadata.namespace === "headroom").length;
        return { pods, free, waiting, placeholdersWaiting: placeholders, realWaiting: waiting.length - placeholders };
      }
    }
    const pending = await this.api("GET", "/api/v1/pods?fieldSelector=spec.nodeName=");
    throw new Error(
      `The scheduler did not come to rest: ${JSON.stringify(pending.items.map(({ status }: any) => status))}`,
    );
  }

  /** Lets an autoscaler act until it has nothing to do, and gives the number of nodes. */
  async settle(autoscaler: Autoscaler) {
    for (let round = 0; round < 200; round++) {
      const { pods, free, waiting } = await this.rest();
      if (waiting.length > 0) await this.addNodes(this.nodesFor(waiting));
      else if (!(await this.removeUnneeded(autoscaler, pods, free))) return this.nodes.length;
    }
    throw new Error(`The pool did not settle; it has ${this.nodes.length} nodes.`);
  }

  /** Back to no node and no load. */
  async clear() {
    await this.removePods(() => true);
    for (const node of this.nodes.splice(0)) await this.api("DELETE", `/api/v1/nodes/${node}`);
    await this.api("DELETE", `/api/v1/namespaces/headroom/pods?labelSelector=cdktf-clusters/pool=${this.facts.name}`);
  }

  /** Whether no node could take `pod` even without its placeholders. */
  private isFull(pods: any[], pod: any) {
    const real = (node: string) =>
      sum(pods.filter((other) => other.spec.nodeName === node && other.metadata.namespace !== "headroom"));
    return this.nodes.every((node) => real(node) + requestOf(pod) > this.facts.allocatableMiB);
  }

  /** Both autoscalers pack the waiting pods into new nodes, and know nothing of the placeholders that those will bring. */
  private nodesFor(waiting: any[]) {
    let count = 1;
    while (pack(waiting.map(requestOf), Array(count).fill(this.facts.allocatableMiB)).length > 0) count++;
    return count;
  }

  /** Both remove a node whose pods, placeholders included, all fit on the others. Cluster Autoscaler passes over well-used ones. */
  private async removeUnneeded(autoscaler: Autoscaler, pods: any[], free: number[]) {
    const bound = autoscaler === "karpenter" ? 1 : this.facts.scaleDownUtilization;
    const on = (node: string) => pods.filter((pod) => pod.spec.nodeName === node);
    const emptiestFirst = [...this.nodes].sort((a, b) => sum(on(a)) - sum(on(b)));
    const node = emptiestFirst.find(
      (candidate) =>
        sum(on(candidate)) / this.facts.allocatableMiB <= bound &&
        pack(
          on(candidate).map(requestOf),
          free.filter((_, index) => this.nodes[index] !== candidate),
        ).length === 0,
    );
    if (!node) return false;
    await this.api("DELETE", `/api/v1/nodes/${node}`);
    this.nodes.splice(this.nodes.indexOf(node), 1);
    for (const { metadata } of on(node)) {
      await this.api("DELETE", `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`);
      if (this.load.has(metadata.name)) await this.createPod(metadata.name, this.load.get(metadata.name)!);
    }
    return true;
  }

  private async createPod(name: string, sizeMiB: number, node?: string) {
    const pool = { "cdktf-clusters/pool": this.facts.name };
    await this.api("POST", "/api/v1/namespaces/default/pods", {
      metadata: { name, labels: pool },
      spec: {
        nodeSelector: { ...pool, ...(node && { "kubernetes.io/hostname": node }) },
        tolerations: [{ operator: "Exists" }],
        terminationGracePeriodSeconds: 0,
        containers: [{ name: "load", image: "load", resources: { requests: { memory: `${sizeMiB}Mi` } } }],
      },
    });
    this.load.set(name, sizeMiB);
  }
}
