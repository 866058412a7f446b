import { groupProblems, groupTagCountRule, groupTags } from "../../../core/aws/groups";
import {
  architectureOf,
  instanceTypeRule,
  talosInstanceTypeRule,
  type Architecture,
} from "../../../core/aws/instance-types";
import { listedZoneRule } from "../../../core/aws/regions";
import { clusterTags } from "../../../core/aws/tags";
import { USER_DATA_LIMIT_BYTES, userDataSizeRule } from "../../../core/aws/user-data";
import { rootVolumeRule } from "../../../core/aws/volumes";
import { mapValues } from "../../../core/collections";
import { karpenterPoolProblems, poolArchitecture } from "../../../core/karpenter";
import { namesWithRole, nodeNameProblems, noControlPlaneRule, quorumAdvice } from "../../../core/nodes";
import { problem, under, warning, type Path, type Problem } from "../../../core/problems";
import { dataVolumeName } from "../../../core/protection";
import { patchText } from "../../../core/talos/patches";
import type { Check } from "../../parse";
import { exampleIdAdvice } from "../../variables/aws";
import { releaseProblems } from "../../variables/common";
import { eachPool, poolZoneProblems } from "../../variables/pool-checks";
import { groupPools, karpenterPools } from "../../variables/pools";
import { managedBy } from "./management-checks";
import { declaredNodes, fixedNodesOf, poolsOf, type TalosAwsVariables } from "./variables";

/** Checks of the fixed nodes, the pools and the images that they boot. */

type Variables = TalosAwsVariables;

/** A fixed node or a pool. */
interface Booter {
  readonly label: string;
  readonly path: Path;
  /** Its first instance type, or else its categories. */
  readonly type: string;
  /** Absent when the type is not understood. */
  readonly architecture?: Architecture;
  readonly own: {
    readonly talos_ami?: string;
    readonly root_volume_size?: number;
    readonly talos_extensions?: string[];
  };
}

function ofType(type: string): Pick<Booter, "type" | "architecture"> {
  return { type, architecture: instanceTypeRule(type) ? undefined : architectureOf(type) };
}

function booters(v: Variables): Booter[] {
  const nodes = Object.entries(declaredNodes(v)).map(([name, own]) => ({
    label: name,
    path: ["nodes", name],
    ...ofType(own.instance_type ?? (own.role === "worker" ? v.worker_instance_type : v.control_plane_instance_type)),
    own,
  }));
  const pools = Object.entries(v.worker_pools).map(([name, own]) => ({
    label: `pool ${name}`,
    path: ["worker_pools", name],
    ...(own.instance_categories
      ? { type: `categories ${own.instance_categories.join(" ")}`, architecture: poolArchitecture(own) }
      : ofType(own.instance_types?.[0] ?? "")),
    own,
  }));
  return [...nodes, ...pools];
}

/** Where a setting was written: on the node or pool if it has its own, otherwise at the top of the file. */
function source({ path, own }: Booter, setting: keyof Booter["own"]): Path {
  return own[setting] === undefined ? [setting] : [...path, setting];
}

/** One AMI has one architecture. */
function sharedImageProblems(v: Variables): Problem[] {
  const firstUser = new Map<string, Booter>();
  const reported = new Set<string>();
  return booters(v).flatMap((booter) => {
    const ami = booter.own.talos_ami ?? v.talos_ami;
    if (!ami || reported.has(ami) || !booter.architecture) return [];
    const first = firstUser.get(ami) ?? booter;
    firstUser.set(ami, first);
    if (first.architecture === booter.architecture) return [];
    reported.add(ami);
    const [a, b] = [first, booter].map(({ label, type, architecture }) => `${label} (${type}, ${architecture})`);
    return problem(
      source(booter, "talos_ami"),
      `one image cannot boot both ${a} and ${b}; change a type, or give one its own talos_ami`,
    );
  });
}

function imageProblems(v: Variables, booter: Booter): Problem[] {
  const ami = booter.own.talos_ami ?? v.talos_ami;
  const extensions = booter.own.talos_extensions ?? v.talos_extensions;
  return [
    ...warning(source(booter, "talos_ami"), exampleIdAdvice(ami)),
    ...problem(
      source(booter, "root_volume_size"),
      rootVolumeRule(Boolean(ami) || extensions.length > 0)(booter.own.root_volume_size ?? v.root_volume_size),
    ),
  ];
}

function userDataProblems(v: Variables): Problem[] {
  const lists = { "control-plane": "control_plane_patches", worker: "worker_patches" } as const;
  return Object.values(
    mapValues(lists, (list, role) => {
      const patches = [...v.config_patches, ...v[list]].map(patchText);
      return problem(
        [v[list].length > 0 ? list : "config_patches"],
        userDataSizeRule(role as keyof typeof lists, patches),
      );
    }),
  ).flat();
}

/** A worker's config with none of the user's patches, rounded up. */
const PLAIN_WORKER_CONFIG_BYTES = 4000;

/** Karpenter takes user data as text, so the config cannot be zipped. */
function plainUserDataProblems(v: Variables): Problem[] {
  if (Object.keys(karpenterPools(v)).length === 0) return [];
  const patches = [...v.config_patches, ...v.worker_patches].map(patchText);
  const bytes = PLAIN_WORKER_CONFIG_BYTES + Buffer.byteLength(patches.join("\n"));
  return problem(
    [v.worker_patches.length > 0 ? "worker_patches" : "config_patches"],
    bytes > USER_DATA_LIMIT_BYTES &&
      `a worker config would be about ${bytes} bytes, which Karpenter cannot zip, and EC2 takes ${USER_DATA_LIMIT_BYTES}; shorten the patches`,
  );
}

const eachNode =
  (check: (node: NonNullable<Variables["nodes"]>[string], v: Variables) => Problem[]): Check<Variables> =>
  (v) =>
    Object.entries(v.nodes ?? {}).flatMap(([name, node]) => under(["nodes", name], check(node, v)));

export const nodeChecks: Check<Variables>[] = [
  (v) =>
    (["control_plane_count", "worker_count"] as const).flatMap((count) =>
      problem(
        [count],
        v.nodes && v[count] !== undefined && "the counts are shorthand for nodes; keep either them or nodes",
      ),
    ),
  (v) =>
    problem(
      ["worker_count"],
      Object.keys(v.worker_pools).length > 0 &&
        !v.nodes &&
        v.worker_count === undefined &&
        "must be stated once there are pools; write worker_count = 5 to keep the default fixed workers, or 0 for none",
    ),
  ({ nodes }) =>
    nodes ? under(["nodes"], [...nodeNameProblems(nodes), ...problem([], noControlPlaneRule(nodes))]) : [],
  eachNode(({ role, instance_type: type }) =>
    problem(["instance_type"], type !== undefined && talosInstanceTypeRule(role)(type)),
  ),
  eachNode(({ availability_zone: zone }, v) =>
    problem(["availability_zone"], zone && listedZoneRule(v.availability_zones)(zone)),
  ),
  (v) =>
    warning(
      [v.nodes ? "nodes" : "control_plane_count"],
      quorumAdvice(namesWithRole(declaredNodes(v), "control-plane").length),
    ),
  (v) => {
    const declared = Object.entries(fixedNodesOf(v)).flatMap(([name, { dataVolumeSizeGiB }]) =>
      dataVolumeSizeGiB > 0 ? [name, dataVolumeName(name)] : [name],
    );
    return releaseProblems(v, declared);
  },
  (v) => eachPool(groupPools(v), (pool, name) => groupProblems(name, pool)),
  (v) =>
    eachPool(karpenterPools(v), (pool, name) => karpenterPoolProblems(name, pool, talosInstanceTypeRule("worker"))),
  poolZoneProblems,
  (v) => {
    const shared = clusterTags({ clusterName: v.cluster_name, environment: v.environment, tags: v.tags });
    return Object.entries(poolsOf(v)).flatMap(([name, pool]) =>
      problem(["worker_pools", name], groupTagCountRule(groupTags(v.cluster_name, shared, name, pool))),
    );
  },
  sharedImageProblems,
  (v) => booters(v).flatMap((booter) => imageProblems(v, booter)),
  ...managedBy(["terraform"], [userDataProblems, plainUserDataProblems]),
];
