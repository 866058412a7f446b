import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `probe` gives something truthy, and gives that. `what` names it in the error. */
export async function until<T>(what: string | (() => string), probe: () => T | Promise<T>, seconds = 300) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(100)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${typeof what === "string" ? what : what()}`);
}
