import { idRule } from "../../core/aws/ids";
import { formatTaint, parseTaint, TAINT_EFFECTS } from "../../core/kubernetes";
import type { WorkerPool } from "../../core/pools";
import type { VariablesOf } from "../platform";
import { flag, list, map, number, object, set, text } from "../types";
import { zones } from "./aws";
import { extensions } from "./talos";

const taint = text(
  (written) =>
    parseTaint(written) ? undefined : `write key=value:Effect or key:Effect, with one of ${TAINT_EFFECTS.join(", ")}`,
  (written) => {
    const parsed = parseTaint(written);
    return parsed ? formatTaint(parsed) : written;
  },
);

const poolSettings = {
  instance_types: list(text()).describe("Types of one size and architecture. On demand, the first is preferred."),
  min_size: number().describe("The fewest nodes. It may be 0."),
  max_size: number().describe("The most nodes. Equal to `min_size`, it makes a pool of fixed size."),
  spot: flag().default(false).describe("Launches spot instances."),
  labels: map(text()).default({}).describe("Node labels."),
  taints: set(taint).default([]).describe("Node taints, as `key=value:Effect` or `key:Effect`."),
  availability_zones: zones.optional().describe("Some of the cluster's zones. Defaults to all of them."),
  talos_ami: text(idRule("ami")).optional().describe("The pool's own image."),
  talos_extensions: extensions.optional().describe("The extensions in the pool's own image."),
  root_volume_size: number().optional().describe("In GiB. Defaults to the cluster's `root_volume_size`."),
};

export type PoolVariables = VariablesOf<typeof poolSettings>;

export const workerPools = map(object(poolSettings))
  .default({})
  .describe("Pools of workers that scale by themselves, by name.");

export function toWorkerPool(pool: PoolVariables, rootVolumeSizeGiB: number): WorkerPool {
  return {
    instanceTypes: pool.instance_types,
    minSize: pool.min_size,
    maxSize: pool.max_size,
    spot: pool.spot,
    labels: pool.labels,
    taints: pool.taints.flatMap((written) => parseTaint(written) ?? []),
    availabilityZones: pool.availability_zones,
    amiId: pool.talos_ami,
    extensions: pool.talos_extensions,
    rootVolumeSizeGiB: pool.root_volume_size ?? rootVolumeSizeGiB,
  };
}
