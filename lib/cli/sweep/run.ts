import { InputError } from "../../core/problems";
import type { ClusterSpec } from "../../spec/cluster";
import { targetIn } from "../aws";
import { loadEnvironment } from "../environment";
import { sweep } from "./index";

export interface SweepOptions {
  readonly delete?: boolean;
  readonly bucket?: readonly string[];
  readonly envs?: string;
  readonly timeout: number;
}

export async function runSweep(env: string, options: SweepOptions): Promise<void> {
  const { aws, identity }: ClusterSpec = (await loadEnvironment(env, options.envs)).spec;
  // The variables file of an on-premises cluster keeps its region after the last pool is removed.
  if (!aws)
    throw new InputError([
      `${env}: has no region, so there is nothing to sweep; if it had pools in AWS, put region back`,
    ]);
  await sweep(targetIn(aws, identity), {
    delete: options.delete,
    buckets: options.bucket,
    timeoutSeconds: options.timeout,
    print: console.log,
  });
}
