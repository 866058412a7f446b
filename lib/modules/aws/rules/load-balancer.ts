import { createHash } from "node:crypto";
import { sortedUnique } from "../../../core/collections";
import { eachField, problem, wholeNumberRule, type Problem } from "../../../core/problems";

/** The settings with which a load balancer probes its targets. */
export interface HealthCheck {
  /** @default 10 */
  readonly intervalSeconds?: number;
  /** @default 5, or one less than the interval if that is shorter */
  readonly timeoutSeconds?: number;
  /** The number of consecutive probes that mark a target healthy or unhealthy. @default 2 */
  readonly threshold?: number;
}

export function withHealthCheckDefaults(check: HealthCheck): Required<HealthCheck> {
  const { intervalSeconds = 10, timeoutSeconds, threshold = 2 } = check;
  return { intervalSeconds, timeoutSeconds: timeoutSeconds ?? Math.min(5, intervalSeconds - 1), threshold };
}

export function healthCheckProblems(check: HealthCheck): Problem[] {
  const { intervalSeconds, threshold } = withHealthCheckDefaults(check);
  const timeout = check.timeoutSeconds;
  return eachField({
    intervalSeconds: wholeNumberRule(5, 300)(intervalSeconds),
    timeoutSeconds:
      timeout !== undefined &&
      (wholeNumberRule(2, 120)(timeout) ??
        (timeout >= intervalSeconds &&
          `must be shorter than the interval of ${intervalSeconds} s; lower it or raise that`)),
    threshold: wholeNumberRule(2, 10)(threshold),
  });
}

/** The range of listener ports for each node's Talos API. A port depends only on the node's name, so it is stable. */

export const NODE_PORTS = { first: 50100, last: 59999 } as const;

const COUNTED_FROM: Readonly<Record<string, number>> = { cp: 50100, wn: 51000 };
const HASHED_FROM = 52000;

/** A network load balancer allows 50 listeners, and the shared Kubernetes and Talos API listeners take two. */
const MOST_NODES = 48;

/** Returns a node's port: 50101 for cp-01, 51001 for wn-01, and a hashed port from 52000 up for other names. */
export function nodePort(name: string): number {
  const [, prefix = "", digits] = /^(cp|wn)-(\d\d)$/.exec(name) ?? [];
  const from = COUNTED_FROM[prefix];
  if (from) return from + Number(digits);
  return (
    HASHED_FROM + (createHash("sha256").update(name).digest().readUInt32BE() % (NODE_PORTS.last - HASHED_FROM + 1))
  );
}

export function nodePortProblems(nodes: Readonly<Record<string, unknown>>): Problem[] {
  const names = sortedUnique(Object.keys(nodes));
  if (names.length > MOST_NODES) {
    const message = `each of ${names.length} fixed nodes needs a listener, and the load balancer has room for ${MOST_NODES}; use pools`;
    return problem([], message);
  }
  return names.flatMap((name) => {
    const holder = names.find((other) => nodePort(other) === nodePort(name));
    return problem(
      [name],
      holder !== name && `would share port ${nodePort(name)} of the load balancer with ${holder}; rename the newer one`,
    );
  });
}
