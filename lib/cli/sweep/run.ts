import { environmentFiles, loadEnvironmentFiles, stackNameOf } from "../../config/load";
import { PLATFORMS } from "../../config/platforms";
import { awsAccess, type AwsVariables } from "../../config/variables/aws";
import { InputError } from "../../core/problems";
import type { Target } from "./aws";
import { sweep } from "./index";

export interface SweepOptions {
  readonly delete?: boolean;
  readonly envs?: string;
  readonly timeout: number;
}

/** Only this environment's file is read, so that a fault in another holds up no teardown. */
function filesOf(env: string, dir: string): string[] {
  if (/\.tfvars(\.json)?$/.test(env)) return [env];
  const files = environmentFiles(dir);
  const named = files.filter((file) => stackNameOf(file) === env);
  if (named.length > 0) return named;
  throw new InputError([`${dir}: has no environment "${env}"; use one of ${files.map(stackNameOf).join(", ")}`]);
}

async function targetOf(env: string, dir: string): Promise<Target> {
  const [environment] = await loadEnvironmentFiles(filesOf(env, dir));
  if (!environment || !PLATFORMS[environment.platform].awsAccess) {
    throw new InputError([`${env}: platform "${environment?.platform}" is not on AWS, so there is nothing to sweep`]);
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
  const target = await targetOf(env, options.envs ?? (process.env.ENVS_DIR || "envs"));
  await sweep(target, { delete: options.delete, timeoutSeconds: options.timeout, print: console.log });
}
