import { join } from "node:path";
import { InputError } from "../../core/problems";
import { bareVersion } from "../../core/versions";
import { POOL_LABEL } from "../../modules/pools/pool";
import { runProgram, type Outcome, type Program, type RunOptions } from "../programs";
import { persistently, READ_SECONDS } from "./calls";

type Strings = Readonly<Record<string, string | undefined>>;

export interface KubernetesResource<Spec = unknown, Status = unknown> {
  readonly kind: string;
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly creationTimestamp: string;
    readonly resourceVersion: string;
    readonly labels?: Strings;
    readonly annotations?: Strings;
  };
  readonly spec: Spec;
  readonly status?: Status;
}

export interface Conditions {
  readonly conditions?: readonly { readonly type: string; readonly status: string }[];
}

export function hasCondition(status: Conditions | undefined, wanted: string): boolean {
  return Boolean(status?.conditions?.some(({ type, status }) => type === wanted && status === "True"));
}

/** What Kubernetes knows about a node. */
export interface KubeNode {
  readonly name: string;
  readonly addresses: readonly string[];
  readonly pool?: string;
  readonly ready: boolean;
  readonly cordoned: boolean;
  readonly taintKeys: readonly string[];
  readonly annotations: Strings;
  readonly createdAt: string;
  readonly bootId?: string;
  readonly kubeletVersion?: string;
  readonly talosVersion?: string;
}

type NodeResource = KubernetesResource<
  { readonly unschedulable?: boolean; readonly taints?: readonly { readonly key: string }[] },
  Conditions & { readonly addresses?: readonly { readonly address: string }[]; readonly nodeInfo?: Strings }
>;

function toKubeNode({ metadata, spec, status }: NodeResource): KubeNode {
  const { bootID, kubeletVersion = "", osImage = "" } = status?.nodeInfo ?? {};
  return {
    name: metadata.name,
    addresses: (status?.addresses ?? []).map(({ address }) => address),
    pool: metadata.labels?.[POOL_LABEL],
    ready: hasCondition(status, "Ready"),
    cordoned: spec.unschedulable ?? false,
    taintKeys: (spec.taints ?? []).map(({ key }) => key),
    annotations: metadata.annotations ?? {},
    createdAt: metadata.creationTimestamp,
    bootId: bootID,
    kubeletVersion: /^v(\d+\.\d+\.\d+)/.exec(kubeletVersion)?.[1],
    talosVersion: /^Talos \(v(.+)\)/.exec(osImage)?.[1],
  };
}

/** Returns the Node that has an address. A ready one comes first, since a deleted machine's Node may linger. */
export function nodeAt(nodes: readonly KubeNode[], address: string): KubeNode | undefined {
  const found = nodes.filter(({ addresses }) => addresses.includes(address));
  return found.find(({ ready }) => ready) ?? found[0];
}

/** A cluster's Kubernetes API, through `kubectl`. It uses neither the user's kubeconfig nor their preferences. */
export class Kubernetes {
  private readonly kubectl: Program;

  constructor(kubeconfig: string, scratch: string) {
    const env = { KUBECONFIG: kubeconfig, KUBECACHEDIR: join(scratch, "cache"), KUBERC: "off" };
    this.kubectl = { command: "kubectl", install: "kubectl", env };
  }

  run(args: readonly string[], options?: RunOptions): Promise<Outcome> {
    return runProgram(this.kubectl, args, { seconds: READ_SECONDS, ...options });
  }

  async call(args: readonly string[], options?: RunOptions): Promise<string> {
    const { ok, stdout, stderr } = await this.run(args, options);
    if (ok) return stdout;
    throw new InputError([`Kubernetes: ${stderr.trim().split("\n").at(-1)}`]);
  }

  /** Lists the objects at an API path. */
  async list<T extends KubernetesResource>(path: string): Promise<T[]> {
    return (await this.get<{ items: T[] }>(path)).items;
  }

  async get<T>(path: string): Promise<T> {
    return JSON.parse(await this.call(["get", "--raw", path])) as T;
  }

  /** Returns an object, or undefined if there is none. */
  async find<T>(kind: string, namespace: string, name: string): Promise<T | undefined> {
    const text = await this.call(["get", kind, name, "--namespace", namespace, "--ignore-not-found", "--output=json"]);
    return text ? (JSON.parse(text) as T) : undefined;
  }

  async version(): Promise<string> {
    return bareVersion((await this.get<{ gitVersion: string }>("/version")).gitVersion);
  }

  async nodes(): Promise<KubeNode[]> {
    return (await this.list<NodeResource>("/api/v1/nodes")).map(toKubeNode);
  }

  /** Changes a Node, unless it is gone. An annotation of null is removed. */
  async patchNode(name: string, annotations: Record<string, string | null>, spec: object = {}): Promise<void> {
    const patch = JSON.stringify({ metadata: { annotations }, spec });
    await persistently(() =>
      this.call(["patch", "node", name, "--type=merge", "--patch", patch]).catch((error: Error) =>
        error.message.includes("(NotFound)") ? undefined : Promise.reject(error),
      ),
    );
  }

  async deleteNode(name: string): Promise<void> {
    await persistently(() => this.call(["delete", "node", name, "--ignore-not-found", "--wait=false"]));
  }
}
