/** What a kubelet knows about its machine, from the machine's hardware and the config that it booted with. */
import { parseAllDocuments, parse } from "yaml";
import { parseTaint } from "../../../../lib/core/kubernetes";
import type { Values } from "../stand-in/values";
import type { TalosNode } from "../talos/node";

export interface Hardware {
  hostname: string;
  address: string;
  architecture: string;
  cores: number;
  memoryMiB: number;
  gpus: number;
  /** On EC2. */
  instance?: { id: string; type: string; zone: string };
}

export interface Machine extends Hardware {
  /** Of its Node. */
  name: string;
  labels: Record<string, string>;
  taints: Values[];
  maxPods: number;
  reserved: { cpuMillicores: number; memoryMiB: number };
  /** Its Node is not ready until a CNI's pod runs on it. */
  needsCni: boolean;
  /** Set where the kubelet states it. Otherwise a cloud controller does. */
  providerId?: string;
  /** What its Node says that it runs now. */
  nodeInfo?: () => Values;
  /** Set where the rig emulates its Talos API. */
  talos?: TalosNode;
}

const NO_SCHEDULE = "NoSchedule";
const CONTROL_PLANE = "node-role.kubernetes.io/control-plane";

/** Talos's own reservation. A control plane's includes the requests of its three static pods. */
const TALOS_RESERVED = {
  worker: { cpuMillicores: 50, memoryMiB: 384 },
  controlplane: { cpuMillicores: 50 + 260, memoryMiB: 512 + 832 },
};

/** Undefined for a config that forms no cluster, such as Omni's join config. */
export function talosMachine(hardware: Hardware, config: string): Machine | undefined {
  const documents: Values[] = parseAllDocuments(config).map((document) => document.toJS());
  const { machine, cluster } = documents.find((document) => document?.version === "v1alpha1") ?? {};
  if (!machine) return undefined;
  const hostname: string = documents.find(({ kind }) => kind === "HostnameConfig")?.hostname ?? hardware.hostname;
  const controlPlane = machine.type === "controlplane";
  const { registerWithTaints = [], maxPods = 110 } = machine.kubelet.extraConfig ?? {};
  return {
    ...hardware,
    name: machine.kubelet.registerWithFQDN ? hostname : hostname.split(".")[0]!,
    labels: { ...machine.nodeLabels, ...(controlPlane && { [CONTROL_PLANE]: "" }) },
    taints: [
      ...registerWithTaints,
      ...(controlPlane && !cluster.allowSchedulingOnControlPlanes ? [{ key: CONTROL_PLANE, effect: NO_SCHEDULE }] : []),
      ...(cluster.externalCloudProvider?.enabled
        ? [{ key: "node.cloudprovider.kubernetes.io/uninitialized", value: "true", effect: NO_SCHEDULE }]
        : []),
    ],
    maxPods,
    reserved: TALOS_RESERVED[controlPlane ? "controlplane" : "worker"],
    needsCni: cluster.network.cni?.name === "none",
  };
}

/** nodeadm keeps back 6% of the first core, 1% of the second, 0.5% of the next two and 0.25% of the rest. */
const eksReservedCpu = (cores: number) =>
  Array.from({ length: cores }, (_, core) => [60, 10, 5, 5][core] ?? 2.5).reduce((sum, share) => sum + share);

/** From the NodeConfig in the user data of Amazon Linux 2023. The labels include those of EKS's cloud controller. */
export function eksMachine(hardware: Hardware, userData: string): Machine {
  const part = userData.split(/^--.*$/m).find((text) => text.includes("kind: NodeConfig"))!;
  const { flags = [], config = {} } = parse(part.replace(/^Content-Type:.*$/m, "")).spec.kubelet;
  const flag = (name: string): string[] =>
    flags.flatMap((text: string) => new RegExp(`^--${name}="?([^"]+)`).exec(text)?.[1]!.split(",") ?? []);
  const { id, type, zone } = hardware.instance!;
  return {
    ...hardware,
    name: hardware.hostname,
    labels: {
      ...Object.fromEntries(flag("node-labels").map((label) => label.split("="))),
      "node.kubernetes.io/instance-type": type,
      "topology.kubernetes.io/region": zone.slice(0, -1),
      "topology.kubernetes.io/zone": zone,
    },
    taints: [...(config.registerWithTaints ?? []), ...flag("register-with-taints").map(parseTaint)],
    maxPods: config.maxPods,
    reserved: { cpuMillicores: Math.floor(eksReservedCpu(hardware.cores)), memoryMiB: 255 + 11 * config.maxPods },
    needsCni: false,
    providerId: `aws:///${zone}/${id}`,
  };
}
