/** The load that the scaling benchmark replays. */
import fc from "fast-check";

export const POD_SIZES_MIB = [512, 1024, 2048];

export interface Phase {
  /** A "burst" fits the room that a threshold keeps, and a "surge" does not. */
  kind: "ramp" | "burst" | "surge" | "quiet";
  /** What is requested at its end, in nodes filled to the threshold. */
  nodes: number;
  /** The time over which the load changes, and the time for which it then stays. */
  seconds: number;
  hold: number;
}

export const PHASES: Phase[] = [
  { kind: "ramp", nodes: 8, seconds: 50, hold: 40 },
  { kind: "burst", nodes: 10, seconds: 0, hold: 45 },
  { kind: "ramp", nodes: 15, seconds: 35, hold: 40 },
  { kind: "burst", nodes: 18.5, seconds: 0, hold: 45 },
  { kind: "surge", nodes: 28, seconds: 0, hold: 60 },
  { kind: "quiet", nodes: 11, seconds: 10, hold: 360 },
  { kind: "burst", nodes: 13.5, seconds: 0, hold: 45 },
];

export interface Step {
  /** Seconds from the start. */
  at: number;
  phase: Phase;
  /** How many pods there are of each size. */
  replicas: number[];
}

/** One step for each second in which the load changes. The seed decides the pods' sizes and which of them go. */
export function stepsOf(seed: number, nodeMiB: number): Step[] {
  const draws = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 10_000 });
  const draw = (count: number) => draws.pop()! % count;
  const pods: number[] = [];
  const requested = () => pods.reduce((sum, size) => sum + size, 0);
  const steps: Step[] = [];
  let [start, from] = [0, 0];
  for (const phase of PHASES) {
    for (let second = 0; second <= phase.seconds; second++) {
      const wanted = (from + ((phase.nodes - from) * (second + 1)) / (phase.seconds + 1)) * nodeMiB;
      while (phase.nodes > from && requested() < wanted) pods.push(POD_SIZES_MIB[draw(POD_SIZES_MIB.length)]!);
      while (phase.nodes < from && requested() > wanted) pods.splice(draw(pods.length), 1);
      const replicas = POD_SIZES_MIB.map((size) => pods.filter((pod) => pod === size).length);
      steps.push({ at: start + second, phase, replicas });
    }
    [start, from] = [start + phase.seconds + phase.hold, phase.nodes];
  }
  return steps;
}
