import { setTimeout as sleep } from "node:timers/promises";
import type { Controllers } from "../controllers/controllers";
import { SERVICES } from "../controllers/services";
import { Client } from "../kubernetes/client";
import { openUnservedWebhooks } from "../kubernetes/webhooks";
import type { Services } from "../services";
import type { Values } from "../stand-in/values";
import { syncApiAccess } from "../talos/api-access";
import { defineCiliumKinds, syncCiliumTaint } from "./cilium-operator";
import { Kubelet, type KubeletSettings } from "./kubelet";
import { KubeletMachines } from "./machines";
import { syncStaticPods } from "./static-pods";

const SYNC_MS = 200;

/** Keeps one emulated kubelet for each running machine, for as long as there is a cluster. */
export class Kubelets implements KubeletSettings {
  bootSeconds = 0;
  cniSeconds = 0;
  unpullable?: RegExp;
  /** Whether the control planes' static pods are in the API, as `talosctl upgrade-k8s` needs them. */
  staticPods = false;
  /** Called with each pod that changes. */
  readonly podListeners = new Set<(pod: Values) => void>();
  /** Why each kubelet's last sync failed, by Node. */
  readonly errors = new Map<string, string>();
  private cluster?: { api: Client; nodes: Map<string, Values>; pods: Map<string, Values> };

  constructor(
    private readonly services: Services,
    private readonly controllers: Controllers,
  ) {
    services.kubernetes.attach = async () => this.start();
  }

  get api() {
    if (!this.cluster) throw new Error("There is no Kubernetes API yet: nothing has bootstrapped the cluster.");
    return this.cluster.api;
  }

  /** Every Node and every pod, as the API server last reported them. */
  get nodes() {
    return [...(this.cluster?.nodes.values() ?? [])];
  }

  get pods() {
    return [...(this.cluster?.pods.values() ?? [])];
  }

  private start() {
    const api = new Client(this.services.kubernetes.kubeconfig);
    const pods = api.watch("/api/v1/pods", (pod) => this.podListeners.forEach((listener) => listener(pod)));
    const cluster = (this.cluster = { api, pods, nodes: api.watch("/api/v1/nodes") });
    const configMaps = api.watch("/api/v1/namespaces/kube-system/configmaps");
    openUnservedWebhooks(
      api,
      SERVICES.flatMap(({ service, path }) => (service && path() ? service : [])),
    );
    const machines = new KubeletMachines(this.services);
    const kubelets = new Map<string, Kubelet>();
    const loop = (async () => {
      for (; this.cluster === cluster; await sleep(SYNC_MS)) {
        await this.attempt("machines", async () => this.follow(api, kubelets, await machines.running()));
        const { talos } = this.services;
        if (talos) await this.attempt("Talos API access", () => syncApiAccess(api, talos));
        await this.attempt("Cilium's kinds", () => defineCiliumKinds(api, this.pods));
        const cilium = [...configMaps.values()].find(({ metadata }) => metadata.name === "cilium-config")?.data ?? {};
        await this.sync(api, [...kubelets.values()], cilium);
      }
    })();
    return async () => {
      this.cluster = undefined;
      api.close();
      await loop;
      await this.controllers.keepOnly([]);
    };
  }

  private async follow(
    api: Client,
    kubelets: Map<string, Kubelet>,
    running: Awaited<ReturnType<KubeletMachines["running"]>>,
  ) {
    const runtime = { run: this.controllers.run.bind(this.controllers, api) };
    for (const [id, kubelet] of kubelets) {
      if (running.has(id)) continue;
      kubelets.delete(id);
      const { name, providerId } = kubelet.machine;
      // EKS runs the cloud controller that deletes the Node of a terminated instance.
      await this.attempt(name, () => (providerId ? api.call("DELETE", `/api/v1/nodes/${name}`) : kubelet.shutDown()));
    }
    for (const [id, machine] of running) {
      if (!kubelets.has(id)) kubelets.set(id, new Kubelet(machine, api, this, runtime));
    }
  }

  private async sync(api: Client, kubelets: Kubelet[], cilium: Values) {
    const nodes = new Map(this.nodes.map((node) => [node.metadata.name, node]));
    const bound = new Map<string, Values[]>(kubelets.map(({ machine }) => [machine.name, []]));
    for (const pod of this.pods) bound.get(pod.spec.nodeName)?.push(pod);
    await this.controllers.keepOnly([...bound.values()].flat().filter(({ metadata }) => !metadata.deletionTimestamp));
    await Promise.all(
      kubelets.map((kubelet) => {
        const { name, talos } = kubelet.machine;
        const [node, pods] = [nodes.get(name), bound.get(name)!];
        return this.attempt(name, async () => {
          if (node) await syncCiliumTaint(api, cilium, node, pods);
          await kubelet.sync(pods, node);
          if (node && this.staticPods && talos?.running?.isControlPlane) await syncStaticPods(api, name, talos, pods);
        });
      }),
    );
  }

  /** Conflicts and a restarting API server are normal, and the next round tries again. */
  private async attempt(name: string, action: () => Promise<unknown>) {
    await action().then(
      () => this.errors.delete(name),
      (error) => this.errors.set(name, error.message),
    );
  }
}
