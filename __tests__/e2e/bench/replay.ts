/** One run of the scaling benchmark: a deploy in the rig, and the load against its real autoscaler. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Autoscaler } from "../../../lib/modules/pools/pool";
import { Rig } from "../rig";
import { SMALL_TALOS } from "../support/clusters";
import { inPool, memoryOf, mib, Pool, quickAutoscalers, Workload } from "../support/scaling";
import { PHASES, POD_SIZES_MIB, stepsOf, type Phase } from "./load";

export const THRESHOLD = 0.7;
export const BOOT_SECONDS = 10;
const UNNEEDED_SECONDS = 30;

export interface Run {
  autoscaler: Autoscaler;
  threshold: boolean;
  seed: number;
}

export interface Sample {
  second: number;
  /** Instances, whether they have booted or not. */
  nodes: number;
  /** The nodes that the requests would fill completely, and those that they would fill to the threshold. */
  full: number;
  atThreshold: number;
  /** Set at the end of a phase. */
  settled?: boolean;
}

export interface Result extends Run {
  samples: Sample[];
  /** Of each pod that the load added, from its creation until it was bound. */
  waits: { seconds: number; during: Phase["kind"] }[];
  /** Pods that were created again because the autoscaler evicted them. */
  moved: number;
}

function variablesOf({ autoscaler, threshold }: Run) {
  const own = autoscaler === "karpenter" ? { consolidate_after: `${UNNEEDED_SECONDS / 2}s` } : { min_size: 1 };
  const scale_up_at = threshold ? { memory_percent: THRESHOLD * 100 } : undefined;
  const web = { instance_types: ["m6i.xlarge"], max_size: 40, scale_up_at, ...own };
  return JSON.stringify({ ...SMALL_TALOS, autoscaler, worker_pools: { web } });
}

export async function replay(run: Run): Promise<Result> {
  const rig = await Rig.start({ name: "bench", variables: variablesOf(run), ...quickAutoscalers(UNNEEDED_SECONDS) });
  try {
    await rig.apply();
    const pool = new Pool(rig, "web");
    const workloads = await Promise.all(
      POD_SIZES_MIB.map((size) => Workload.create(rig, `load-${size}`, size, inPool("web"))),
    );
    await workloads[0]!.run(1);
    await pool.reaches(1);
    rig.kubelets.bootSeconds = BOOT_SECONDS;
    const result = { ...run, ...(await measure(rig, pool, workloads, run.seed)) };
    if (rig.controllers.refusals.length > 0) throw new Error(rig.controllers.refusals.join("\n"));
    return result;
  } finally {
    await rig.stop();
  }
}

/** Times each new pod. Those beyond the number that the load has asked for replace evicted ones. */
function watchPods(rig: Rig, workloads: Workload[]) {
  const seen = new Set(rig.kubelets.pods.map(({ metadata }) => metadata.uid));
  const waiting = new Map<string, { since: number; during: Phase["kind"] }>();
  const record = { owed: workloads.map(() => 0), during: PHASES[0]!.kind, waits: [] as Result["waits"], moved: 0 };
  const stopClock = (uid: string) => {
    const { since, during } = waiting.get(uid)!;
    record.waits.push({ seconds: (performance.now() - since) / 1000, during });
    waiting.delete(uid);
  };
  rig.kubelets.podListeners.add(({ metadata: { uid, labels }, spec }) => {
    const index = workloads.findIndex(({ name }) => name === labels?.app);
    if (index >= 0 && !seen.has(uid)) {
      seen.add(uid);
      if (record.owed[index]! > 0) waiting.set(uid, { since: performance.now(), during: record.during });
      else record.moved++;
      record.owed[index] = Math.max(0, record.owed[index]! - 1);
    }
    if (spec.nodeName && waiting.has(uid)) stopClock(uid);
  });
  // A pod that never got a node has waited until the end.
  return { record, finish: () => [...waiting.keys()].forEach(stopClock) };
}

async function measure(rig: Rig, pool: Pool, workloads: Workload[], seed: number) {
  const allocatable = mib(pool.nodes[0]!.status.allocatable.memory);
  const daemons = pool.requested - memoryOf(workloads[0]!.pods);
  const steps = stepsOf(seed, allocatable * THRESHOLD - daemons);
  const ends = PHASES.map((_, index) => PHASES.slice(0, index + 1).reduce((sum, p) => sum + p.seconds + p.hold, 0));
  const { record, finish } = watchPods(rig, workloads);
  const samples: Sample[] = [];
  let replicas = workloads.map(({ pods }) => pods.length);
  const start = performance.now();
  for (let second = 0; second <= ends.at(-1)!; second++) {
    await sleep(Math.max(0, start + second * 1000 - performance.now()));
    const requested = replicas.reduce((sum, count, index) => sum + count * POD_SIZES_MIB[index]!, 0);
    const [full, atThreshold] = [1, THRESHOLD].map((share) => requested / (allocatable * share - daemons));
    const nodes = pool.instances.length;
    samples.push({ second, nodes, full: full!, atThreshold: atThreshold!, settled: ends.includes(second) });
    const step = steps.find(({ at }) => at === second);
    if (!step) continue;
    record.during = step.phase.kind;
    record.owed = step.replicas.map((count, index) => Math.max(0, record.owed[index]! + count - replicas[index]!));
    replicas = step.replicas;
    await Promise.all(workloads.map((workload, index) => workload.scale(replicas[index]!)));
  }
  finish();
  return { samples, waits: record.waits, moved: record.moved };
}
