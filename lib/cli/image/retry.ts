import { setTimeout as sleep } from "node:timers/promises";

export interface Patience {
  /** How often a failed step is repeated. */
  readonly retries: number;
  /** Ends all work and waiting. */
  readonly signal: AbortSignal;
}

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 30_000;

/** Doubles with each failure, and varies, so that blocks throttled together do not return together. */
export function pause(failures: number, signal: AbortSignal): Promise<void> {
  const longest = Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS);
  return sleep(longest * (0.5 + Math.random() / 2), undefined, { signal });
}

export async function retrying<T>(
  { retries, signal }: Patience,
  mayPass: (error: unknown) => boolean,
  step: () => Promise<T>,
): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await step();
    } catch (error) {
      if (failures >= retries || !mayPass(error)) throw error;
      await pause(failures, signal);
    }
  }
}
