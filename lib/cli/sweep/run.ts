import { PLATFORMS } from "../../config/platforms";
import { awsAccess, type AwsVariables } from "../../config/variables/aws";
import { InputError } from "../../core/problems";
import { loadEnvironment } from "../environment";
import type { Target } from "./aws";
import { sweep } from "./index";

export interface SweepOptions {
  readonly delete?: boolean;
  readonly envs?: string;
  readonly timeout: number;
}

async function targetOf(env: string, dir?: string): Promise<Target> {
  const environment = await loadEnvironment(env, dir);
  if (!PLATFORMS[environment.platform].awsAccess) {
    throw new InputError([`${env}: platform "${environment.platform}" is not on AWS, so there is nothing to sweep`]);
  }
  const variables = environment.variables as AwsVariables;
  return {
    ...awsAccess(variables),
    clusterName: variables.cluster_name,
    isEks: String(environment.platform) === "eks",
    accountId: variables.aws_account_id,
    existingVpcId: variables.existing_vpc?.vpc_id,
  };
}

export async function runSweep(env: string, options: SweepOptions): Promise<void> {
  const target = await targetOf(env, options.envs);
  await sweep(target, { delete: options.delete, timeoutSeconds: options.timeout, print: console.log });
}
