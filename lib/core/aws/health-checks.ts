import { problem, wholeNumberRule, type Problem } from "../problems";

/** How a load balancer probes its targets. */
export interface HealthCheck {
  /** @default 10 */
  readonly intervalSeconds?: number;
  /** @default 5, or one less than the interval if that is shorter */
  readonly timeoutSeconds?: number;
  /**
   * Probes in a row that make a target healthy, or unhealthy.
   * @default 2
   */
  readonly threshold?: number;
}

export function withHealthCheckDefaults({
  intervalSeconds = 10,
  timeoutSeconds,
  threshold = 2,
}: HealthCheck): Required<HealthCheck> {
  return { intervalSeconds, timeoutSeconds: timeoutSeconds ?? Math.min(5, intervalSeconds - 1), threshold };
}

export function healthCheckProblems(check: HealthCheck): Problem[] {
  const { intervalSeconds, threshold } = withHealthCheckDefaults(check);
  const timeout = check.timeoutSeconds;
  return [
    ...problem(["intervalSeconds"], wholeNumberRule(5, 300)(intervalSeconds)),
    ...problem(
      ["timeoutSeconds"],
      timeout !== undefined &&
        (wholeNumberRule(2, 120)(timeout) ??
          (timeout >= intervalSeconds &&
            `must be shorter than the interval of ${intervalSeconds} s; lower it or raise that`)),
    ),
    ...problem(["threshold"], wholeNumberRule(2, 10)(threshold)),
  ];
}
