import { nodeMachines, patchSettings, poolMachines } from "../../features/talos/machines";
import { UNREGISTERED_TAINT } from "../../modules/aws/rules/karpenter";
import type { PoolSettings } from "../../modules/talos/assembler";
import { anyDiskOfSize } from "../../modules/talos/patches";
import type { TalosMachines } from "../../spec/machines";
import type { TalosAwsSpec } from "./resolve";

/** Returns a pool's settings as its config needs them under Karpenter. */
export function underKarpenter<Pool extends PoolSettings>(pool: Pool): Pool {
  return { ...pool, taints: [...(pool.taints ?? []), UNREGISTERED_TAINT], isImmutable: true };
}

export function talosAwsMachines(spec: TalosAwsSpec): TalosMachines {
  return {
    platform: "aws",
    cluster: patchSettings(spec),
    installer: spec.management === "terraform" ? { ...spec.talos, platform: "aws" } : undefined,
    nodes: nodeMachines(spec, (name) => ({ dataDisk: anyDiskOfSize([spec.nodes[name]?.dataVolumeSizeGiB ?? 0]) })),
    pools: poolMachines(spec, spec.autoscaler === "karpenter" ? underKarpenter : undefined),
  };
}
