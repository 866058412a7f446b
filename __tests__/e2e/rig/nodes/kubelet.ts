import { ApiError, isReady, podPath, type Client } from "../kubernetes/client";
import type { Values } from "../stand-in/values";
import type { Machine } from "./machine";

export interface KubeletSettings {
  /** From a machine's start until its Node registers. */
  bootSeconds: number;
  /** From then until the CNI works, which is the time that its image takes to pull. */
  cniSeconds: number;
  /** Pods with such an image never start. */
  unpullable?: RegExp;
}

/** What starts and stops containers. */
export interface Runtime {
  /** Makes sure that the pod runs, and says whether it is ready. */
  run(pod: Values, machine: Machine): Promise<boolean>;
}

/** The share of a machine's memory that firmware and the kernel leave. It is an assumption, typical of EC2. */
const VISIBLE_MEMORY = 0.955;
const EVICTION_MIB = 100;
const HEARTBEAT_MS = 10_000;

export const isCiliumAgent = (pod: Values) => pod.metadata.labels?.["k8s-app"] === "cilium";
const isGpuPlugin = (pod: Values) => pod.spec.containers[0].image.includes("k8s-device-plugin");
const now = () => new Date().toISOString();

/** Emulates one kubelet: it registers its Node, renews its lease, and reports its pods as running or finished. */
export class Kubelet {
  private readonly startedAt = Date.now();
  private registeredAt?: number;
  private renewedAt = 0;
  private reported?: string;

  constructor(
    readonly machine: Machine,
    private readonly api: Client,
    private readonly settings: KubeletSettings,
    private readonly runtime: Runtime,
  ) {}

  /** `pods` are those bound to the Node. A call that fails is made again by the next sync. */
  async sync(pods: Values[], node: Values | undefined) {
    if (Date.now() - this.startedAt < this.settings.bootSeconds * 1000) return;
    if (!this.registeredAt) return this.register();
    const pulled = Date.now() - this.registeredAt >= this.settings.cniSeconds * 1000;
    const runs = (kind: typeof isCiliumAgent) => pods.some((pod) => kind(pod) && isReady(pod));
    // The CNI's config stays on disk while its pod is replaced.
    const hasNetwork = this.machine.needsCni ? runs(isCiliumAgent) || Boolean(node && isReady(node)) : pulled;
    if (node) await this.report(node, hasNetwork, runs(isGpuPlugin) ? this.machine.gpus : 0);
    await Promise.all(
      pods.map((pod) => this.syncPod(pod, isCiliumAgent(pod) ? pulled : hasNetwork || pod.spec.hostNetwork)),
    );
  }

  /** A kubelet reports a clean shutdown, so that its Node is not ready at once. */
  async shutDown() {
    await this.patchStatus({ conditions: [this.readiness(false, "node is shutting down")] });
  }

  private async register() {
    const { name, labels, taints, architecture, providerId, address } = this.machine;
    const own = { "kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": architecture };
    const addresses = [{ type: "InternalIP", address }];
    await this.api
      .call("POST", "/api/v1/nodes", {
        metadata: { name, labels: { ...own, ...labels } },
        spec: { taints, providerID: providerId },
        status: { ...this.status(false, 0), addresses },
      })
      .catch((error) => {
        // A rebuilt machine takes over the Node of its name.
        if (!(error instanceof ApiError && error.status.reason === "AlreadyExists")) throw error;
      });
    this.registeredAt = Date.now();
  }

  private readiness(ready: boolean, message: string) {
    const [status, reason] = ready ? ["True", "KubeletReady"] : ["False", "KubeletNotReady"];
    return { type: "Ready", status, reason, message, lastHeartbeatTime: now(), lastTransitionTime: now() };
  }

  private status(ready: boolean, gpus: number) {
    const { cores, memoryMiB, maxPods, reserved } = this.machine;
    const memory = Math.floor(memoryMiB * VISIBLE_MEMORY);
    const same = { pods: String(maxPods), ...(gpus > 0 && { "nvidia.com/gpu": String(gpus) }) };
    return {
      capacity: { ...same, cpu: String(cores), memory: `${memory}Mi`, "ephemeral-storage": "45Gi" },
      allocatable: {
        ...same,
        cpu: `${cores * 1000 - reserved.cpuMillicores}m`,
        memory: `${memory - reserved.memoryMiB - EVICTION_MIB}Mi`,
        "ephemeral-storage": "40Gi",
      },
      nodeInfo: this.machine.nodeInfo?.(),
      conditions: [this.readiness(ready, ready ? "kubelet is posting ready status" : "cni plugin not initialized")],
    };
  }

  private patchStatus(status: object) {
    return this.api.call("PATCH", `/api/v1/nodes/${this.machine.name}/status`, { status });
  }

  private async report(node: Values, ready: boolean, gpus: number) {
    const facts = JSON.stringify([ready, gpus, this.machine.nodeInfo?.()]);
    if (this.reported !== facts || isReady(node) !== ready) {
      await this.patchStatus(this.status(ready, gpus));
      this.reported = facts;
    }
    if (Date.now() - this.renewedAt < HEARTBEAT_MS) return;
    const { name } = this.machine;
    const leases = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases";
    const spec = { holderIdentity: name, leaseDurationSeconds: 40, renewTime: now().replace("Z", "000Z") };
    await this.api
      .call("PATCH", `${leases}/${name}`, { spec })
      .catch(() => this.api.call("POST", leases, { metadata: { name }, spec }));
    this.renewedAt = Date.now();
  }

  private async syncPod(pod: Values, canStart: boolean) {
    const { metadata, spec, status } = pod;
    if (metadata.deletionTimestamp) {
      await this.api.call("DELETE", podPath(pod), { gracePeriodSeconds: 0, preconditions: { uid: metadata.uid } });
      return;
    }
    const blocked = spec.containers.some(({ image }: Values) => this.settings.unpullable?.test(image));
    if (status.phase === "Pending" ? !canStart || blocked : status.phase !== "Running") return;
    // A job's pod finishes at once.
    const phase = spec.restartPolicy === "Always" ? "Running" : "Succeeded";
    const ready = phase === "Running" && (await this.runtime.run(pod, this.machine));
    if (status.phase === phase && isReady(pod) === ready) return;
    const conditions = ["Ready", "ContainersReady"].map((type) => ({
      type,
      status: ready ? "True" : "False",
      lastTransitionTime: now(),
    }));
    await this.api.call("PATCH", `${podPath(pod)}/status`, {
      metadata: { uid: metadata.uid },
      status: { phase, conditions, hostIP: this.machine.address, startTime: status.startTime ?? now() },
    });
  }
}
