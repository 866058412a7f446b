import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../core/problems";
import { MissingProgram } from "../programs";

const POLL_MS = 2000;

/** The time that a call which only reads may take. A dead node's address answers nothing at all. */
export const READ_SECONDS = 30;

/** The result of a read that is allowed to fail. */
export type Reading<T> =
  { readonly value: T; readonly error?: never } | { readonly value?: never; readonly error: string };

export async function attempt<T>(pending: Promise<T>): Promise<Reading<T>> {
  try {
    return { value: await pending };
  } catch (error) {
    if (!(error instanceof InputError) || error instanceof MissingProgram) throw error;
    return { error: error.lines.join("; ") };
  }
}

/** Repeats a call that is safe to repeat. A load balancer sends some calls to a control plane that has just stopped. */
export async function persistently<T>(call: () => Promise<T>, tries = 10): Promise<T> {
  for (let left = tries - 1; left > 0; left--) {
    const reading = await attempt(call());
    if (reading.error === undefined) return reading.value;
    await sleep(POLL_MS);
  }
  return call();
}

/** A function that returns what is still amiss. A read that fails in it counts as amiss. */
export type Condition = () => Promise<readonly string[]>;

/** Waits until nothing is amiss, and prints what it waits for whenever that changes. */
export async function waitUntil(condition: Condition, seconds: number): Promise<void> {
  const deadline = Date.now() + seconds * 1000;
  for (let shown = ""; ; await sleep(POLL_MS)) {
    const { value, error } = await attempt(condition());
    const amiss = value?.join("; ") ?? error;
    if (!amiss) return;
    if (Date.now() >= deadline) throw new InputError([`after ${seconds} seconds, ${amiss}`]);
    if (amiss !== shown) report(`waiting: ${(shown = amiss)}`);
  }
}

/** Prints a step's progress. */
export function report(line: string): void {
  console.log(`    ${line}`);
}
