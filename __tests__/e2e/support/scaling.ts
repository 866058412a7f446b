/** Workloads for a rig whose real autoscalers run, and what they do to its pools. */
import { setTimeout as sleep } from "node:timers/promises";
import { POOL_LABEL } from "../../../lib/modules/pools/pool";
import { until, type Rig } from "../rig";
import { isReady } from "../rig/kubernetes/client";
import type { Values } from "../rig/stand-in/values";

/** Cluster Autoscaler's delays of ten seconds become one, and those of minutes become seconds. */
export const quickAutoscalers = (unneededSeconds = 10) => ({
  autoscalers: true,
  controllerArgs: {
    "cluster-autoscaler": [
      "--scan-interval=1s",
      `--scale-down-unneeded-time=${unneededSeconds}s`,
      `--scale-down-delay-after-add=${unneededSeconds}s`,
      `--unremovable-node-recheck-timeout=${unneededSeconds / 2}s`,
    ],
    "cluster-proportional-autoscaler": ["--poll-period-seconds=1"],
  },
});

const MIB: Values = { Mi: 1, Gi: 1024 };
export const mib = (quantity = "0Mi") => Number.parseInt(quantity) * MIB[quantity.slice(-2)];
export const memoryOf = (pods: Values[]) =>
  pods
    .flatMap(({ spec }) => spec.containers)
    .reduce((sum: number, { resources }) => sum + mib(resources.requests?.memory), 0);

export class Pool {
  constructor(
    private readonly rig: Rig,
    readonly name: string,
  ) {}

  get nodes() {
    return this.rig.kubelets.nodes.filter(({ metadata }) => metadata.labels[POOL_LABEL] === this.name);
  }

  /** The instances that are paid for, whether they are Nodes yet or not. */
  get instances() {
    const ofPool = ({ Key, Value }: Values) => ["Pool", "eks:nodegroup-name"].includes(Key) && Value === this.name;
    return [...this.rig.aws.instances.all.values()].filter(({ instance }) => instance.Tags?.some(ofPool));
  }

  get placeholders() {
    return this.rig.kubelets.pods.filter(
      ({ metadata }) => metadata.namespace === "headroom" && metadata.labels[POOL_LABEL] === this.name,
    );
  }

  /** What pods other than placeholders request on its nodes, in MiB. */
  get requested() {
    const names = this.nodes.map(({ metadata }) => metadata.name);
    const here = this.rig.kubelets.pods.filter(({ spec }) => names.includes(spec.nodeName));
    return memoryOf(here.filter(({ metadata }) => metadata.namespace !== "headroom"));
  }

  /** Waits until it has this many instances, each a ready Node, and no placeholder waits. */
  reaches(size: number, seconds?: number) {
    const holds = () =>
      this.instances.length === size &&
      this.nodes.length === size &&
      [...this.nodes, ...this.placeholders].every(isReady);
    return until(() => `${size} nodes in ${this.name}.\n${describeCluster(this.rig)}`, holds, seconds);
  }

  /** The most instances that it has at any moment while `action` runs and for `seconds` afterwards. */
  async peakDuring(action: () => Promise<unknown>, seconds = 0) {
    let peak = this.instances.length;
    const { listeners } = this.rig.aws.instances;
    const listener = () => void (peak = Math.max(peak, this.instances.length));
    listeners.push(listener);
    await action();
    await sleep(seconds * 1000);
    listeners.splice(listeners.indexOf(listener), 1);
    return peak;
  }
}

/** A Deployment of like pods. */
export class Workload {
  private constructor(
    private readonly rig: Rig,
    readonly name: string,
  ) {}

  /** `spec` has further fields of the pods, such as their node selector. */
  static async create(rig: Rig, name: string, memoryMiB: number, spec: object) {
    const labels = { app: name };
    const containers = [{ name, image: name, resources: { requests: { memory: `${Math.floor(memoryMiB)}Mi` } } }];
    const template = { metadata: { labels }, spec: { terminationGracePeriodSeconds: 0, containers, ...spec } };
    await rig.kubelets.api.call("POST", "/apis/apps/v1/namespaces/default/deployments", {
      metadata: { name },
      spec: { replicas: 0, selector: { matchLabels: labels }, template },
    });
    return new Workload(rig, name);
  }

  get pods() {
    return this.rig.kubelets.pods.filter(({ metadata }) => metadata.labels?.app === this.name);
  }

  async scale(replicas: number) {
    const path = `/apis/apps/v1/namespaces/default/deployments/${this.name}`;
    await this.rig.kubelets.api.call("PATCH", path, { spec: { replicas } });
  }

  /** Scales, and waits until exactly that many pods run. */
  async run(replicas: number, seconds?: number) {
    await this.scale(replicas);
    const runs = () => this.pods.length === replicas && this.pods.every(isReady);
    await until(() => `${replicas} pods of ${this.name}.\n${describeCluster(this.rig)}`, runs, seconds);
  }
}

/** The fields of a pod that runs in one pool, and tolerates the taints with these keys. */
export const inPool = (pool: string, ...taintKeys: string[]) => ({
  nodeSelector: { [POOL_LABEL]: pool },
  tolerations: taintKeys.map((key) => ({ key, operator: "Exists" })),
});

/** What to read when a cluster does not get where it should. */
export function describeCluster({ kubelets, controllers }: Rig) {
  const taints = (node: Values) => (node.spec.taints ?? []).map(({ key }: Values) => key).join(" ");
  const waiting = kubelets.pods.filter((pod) => !isReady(pod));
  return [
    ...kubelets.nodes.map((node) => `node ${node.metadata.name} ready=${isReady(node)} ${taints(node)}`),
    ...waiting.map(({ metadata, status }) => `pod ${metadata.name}: ${status.conditions?.[0].message ?? status.phase}`),
    ...[...kubelets.errors].map((error) => `kubelet ${error.join(": ")}`),
    ...controllers.refusals,
    ...controllers.names.map((name) => `${name}:\n${controllers.log(name).split("\n").slice(-6).join("\n")}`),
  ].join("\n");
}
