/** Validates the config that each node and pool would really get, and reports each fault at the patch that causes it. */
import { isDeepStrictEqual } from "node:util";
import { given, warning, type Path, type Problem } from "../../core/problems";
import { usesKubePrism } from "../../modules/addons/cilium";
import { kubeletCsrApprover } from "../../modules/addons/kubelet-csr-approver";
import type { MachineSettings } from "../../modules/talos/assembler";
import { findingsByPatch } from "../../modules/talos/checks";
import { assumedSettings } from "../../modules/talos/checks/assumed";
import { componentVersionAdvice } from "../../modules/talos/component-images";
import { patchText, valuesAt, type ConfigPatch } from "../../modules/talos/config-patch";
import type { TalosClusterSpec } from "../../spec/cluster";
import type { TalosMachines } from "../../spec/machines";

/** A patch of the user's, with its path in the spec. */
export interface PlacedPatch {
  readonly patch: ConfigPatch;
  readonly path: Path;
}

const placed = (path: Path, patches: readonly ConfigPatch[] = []): PlacedPatch[] =>
  patches.map((patch, index) => ({ patch, path: [...path, index] }));

/** Returns every patch of the user's, once. */
export function allPatches({ talos, nodes, pools }: TalosClusterSpec): PlacedPatch[] {
  return [
    ...(["patches", "controlPlanePatches", "workerPatches"] as const).flatMap((list) =>
      placed(["talos", list], talos[list]),
    ),
    ...Object.entries({ nodes, pools }).flatMap(([kind, machines]) =>
      Object.entries(machines).flatMap(([name, { patches }]) => placed([kind, name, "patches"], patches)),
    ),
  ];
}

interface Located {
  readonly label: string;
  readonly machine: MachineSettings;
  /** The user's patches for the machine, in the order in which they apply. */
  readonly patches: readonly PlacedPatch[];
}

function locate({ talos }: TalosClusterSpec, { nodes, pools }: TalosMachines): Located[] {
  return Object.entries({ nodes, pools }).flatMap(([kind, machines]) =>
    Object.entries(machines).map(([name, machine]) => {
      const ofRole = machine.role === "worker" ? "workerPatches" : "controlPlanePatches";
      const patches = [
        ...placed(["talos", "patches"], talos.patches),
        ...placed(["talos", ofRole], talos[ofRole]),
        ...placed([kind, name, "patches"], machine.patches),
      ];
      return { label: kind === "pools" ? `pool ${name}` : name, machine, patches };
    }),
  );
}

function configProblems(spec: TalosClusterSpec, machines: TalosMachines): Problem[] {
  const { identity, talos, kubernetesVersion } = spec;
  const reliance = {
    ...machines.cluster,
    clusterName: identity.clusterName,
    ciliumUsesKubePrism: usesKubePrism(spec),
    hasIssuer: spec.workloads.issuer.isOn,
  };
  const located = locate(spec, machines).filter(({ patches }) => patches.length > 0);
  const found = new Map<string, { problem: Problem; labels: string[] }>();
  let previous: { machine: MachineSettings; findings: ReturnType<typeof findingsByPatch> } | undefined;
  for (const { label, machine, patches } of located) {
    const externalCloudProvider = reliance.externalCloudProvider || machine.pool?.isRemote;
    const subject = { ...machines, machine, talosVersion: talos.talosVersion, kubernetesVersion };
    // Nodes that are counted from one role have the same config.
    if (!previous || !isDeepStrictEqual(previous.machine, machine)) {
      const assumed = assumedSettings({ ...reliance, externalCloudProvider }, machine.role);
      previous = { machine, findings: findingsByPatch({ ...subject, assumed }) };
    }
    for (const [index, findings] of previous.findings.entries()) {
      for (const finding of findings) {
        const problem = { ...finding, path: patches[index]?.path ?? [] };
        const entry = found.get(JSON.stringify(problem)) ?? { problem, labels: [] as string[] };
        found.set(JSON.stringify(problem), entry);
        if (entry.labels.at(-1) !== label) entry.labels.push(label);
      }
    }
  }
  return [...found.values()].map(({ problem, labels }) => {
    const reached = located.filter(({ patches }) => patches.some(({ path }) => path.join() === problem.path.join()));
    const others = labels.length > 1 ? ` and ${labels.length - 1} more` : "";
    return labels.length < reached.length
      ? { ...problem, message: `on ${labels[0]}${others}: ${problem.message}` }
      : problem;
  });
}

const APPROVER = /cert-approver|csr-approver|talos-cloud-controller/;

function hasApprover({ addons, workloads: { charts, manifests } }: TalosClusterSpec): boolean {
  return Boolean(addons[kubeletCsrApprover.chart.name]?.isOn) || APPROVER.test(JSON.stringify([charts, manifests]));
}

function approverAdvice(patch: ConfigPatch, all: readonly PlacedPatch[]): string | false {
  const settings = ["extraArgs.rotate-server-certificates", "extraConfig.serverTLSBootstrap"];
  return (
    settings.some((setting) => valuesAt(patch, `machine.kubelet.${setting}`).map(String).includes("true")) &&
    !all.some((other) => APPROVER.test(patchText(other.patch))) &&
    "each kubelet will wait for its serving certificate, and kubectl logs and exec fail until something approves it; set enable_metrics_server in its place, or install an approver"
  );
}

const CONTROL_PLANE_SECTIONS = [
  "apiServer",
  "controllerManager",
  "scheduler",
  "proxy",
  "coreDNS",
  "inlineManifests",
  "extraManifests",
];

function workerAdvice(patch: ConfigPatch): string | undefined {
  const section = CONTROL_PLANE_SECTIONS.find((name) => valuesAt(patch, `cluster.${name}`).length > 0);
  return section && `a worker ignores cluster.${section}; move it to control_plane_patches`;
}

/** `machines` is called only if the user has patches. */
export function patchedConfigProblems(spec: TalosClusterSpec, machines: () => TalosMachines): Problem[] {
  const all = allPatches(spec);
  if (all.length === 0) return [];
  const isForWorkers = ([kind, name]: Path): boolean =>
    name === "workerPatches" || kind === "pools" || (kind === "nodes" && spec.nodes[String(name)]?.role === "worker");
  const advice = all.flatMap(({ patch, path }) => [
    ...warning(path, componentVersionAdvice(patch, spec.kubernetesVersion)),
    ...warning(path, !hasApprover(spec) && approverAdvice(patch, all)),
    ...warning(path, isForWorkers(path) && workerAdvice(patch)),
  ]);
  // A patch may complete another, so one list that could not be read would cause false alarms in the rest.
  const inputs = ["talos_version", "kubernetes_version", "config_patches", "control_plane_patches", "worker_patches"];
  const cluster = ["cluster_name", "cni", "pod_cidr", "service_cidr"];
  return given([...inputs, ...cluster], configProblems(spec, machines()), advice);
}
