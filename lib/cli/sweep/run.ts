import type { Environment } from "../../config/environment";
import { awsAccess, type AwsVariables } from "../../config/variables/aws";
import { burstOf } from "../../config/variables/burst";
import { InputError } from "../../core/problems";
import { loadEnvironment } from "../environment";
import type { Target } from "./aws";
import { sweep } from "./index";

export interface SweepOptions {
  readonly delete?: boolean;
  readonly envs?: string;
  readonly timeout: number;
}

/** A cluster on premises is in AWS with its pools. Its file keeps the region after the last pool is removed. */
function awsVariablesOf(environment: Environment): AwsVariables | undefined {
  if (environment.platform === "aws" || environment.platform === "eks") return environment.variables;
  return environment.variables.region ? burstOf(environment.variables) : undefined;
}

async function targetOf(env: string, dir?: string): Promise<Target> {
  const variables = awsVariablesOf(await loadEnvironment(env, dir));
  if (!variables) {
    throw new InputError([
      `${env}: has no region, so there is nothing to sweep; if it had pools in AWS, put region back`,
    ]);
  }
  return {
    ...awsAccess(variables),
    clusterName: variables.cluster_name,
    accountId: variables.aws_account_id,
    existingVpcId: variables.existing_vpc?.vpc_id,
  };
}

export async function runSweep(env: string, options: SweepOptions): Promise<void> {
  const target = await targetOf(env, options.envs);
  await sweep(target, { delete: options.delete, timeoutSeconds: options.timeout, print: console.log });
}
