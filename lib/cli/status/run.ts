import type { EnvironmentOptions } from "../arguments";
import { connectToAny } from "../live/connect";
import { readState } from "../live/state";
import { print } from "../print";
import { readLastBackup } from "./backup";
import { statusOf } from "./status";
import { statusText } from "./text";

export interface StatusOptions extends EnvironmentOptions {
  readonly json?: boolean;
}

export async function runStatus(env: string, options: StatusOptions): Promise<void> {
  const cluster = await connectToAny(env, options);
  const state = await readState(cluster);
  const status = statusOf(cluster, state, await readLastBackup(cluster, !state.kubernetes.error), Date.now());
  print(options.json ? `${JSON.stringify(status, null, 2)}\n` : statusText(status, Date.now()));
  if (!status.ok) process.exitCode = 2;
}
