import { setTimeout as sleep } from "node:timers/promises";

export interface RetryPolicy {
  /** The number of times that a failed step is retried. */
  readonly retries: number;
  /** The signal that aborts all requests and pauses. */
  readonly signal: AbortSignal;
}

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 30_000;

/** Waits with exponential backoff. Jitter keeps blocks that were throttled together from being retried together. */
export function pause(failures: number, signal: AbortSignal): Promise<void> {
  const longest = Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS);
  return sleep(longest * (0.5 + Math.random() / 2), undefined, { signal });
}

export async function retrying<T>(
  { retries, signal }: RetryPolicy,
  isTransient: (error: unknown) => boolean,
  step: () => Promise<T>,
): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await step();
    } catch (error) {
      if (failures >= retries || !isTransient(error)) throw error;
      await pause(failures, signal);
    }
  }
}
