import { runProgram, type Program } from "./programs";

/** Returns `talosctl` with a talosconfig of ours, so that it never reads the user's. */
export function talosctlWith(talosconfig: string): Program {
  return { command: "talosctl", install: "the talosctl of your Talos version", env: { TALOSCONFIG: talosconfig } };
}

/** Returns the program's own minor version, as in `1.13`, or undefined if it does not say. */
export async function talosctlMinor(talosctl: Program): Promise<string | undefined> {
  const { stdout } = await runProgram(talosctl, ["version", "--client", "--short"]);
  return /v(\d+\.\d+)/.exec(stdout)?.[1];
}
