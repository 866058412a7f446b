import { InputError } from "../../core/problems";
import { hasToken } from "../../core/tokens";
import { idRule } from "../../modules/aws/rules/ids";
import type { AwsSpec, ClusterSpec } from "../../spec/cluster";
import { targetIn } from "../aws";
import { loadEnvironment } from "../environment";
import { sweep } from "./index";

export interface SweepOptions {
  readonly delete?: boolean;
  readonly bucket?: readonly string[];
  readonly vpc?: string;
  readonly envs?: string;
  readonly timeout: number;
}

/** The state cannot tell a token's value, as a sweep follows the destroy that emptied it. */
function existingVpcId(env: string, { existingVpc }: AwsSpec, given?: string): string | undefined {
  const isToken = hasToken(existingVpc?.vpcId ?? "");
  const fault = isToken
    ? given === undefined
      ? `${env}: existing_vpc.vpc_id is a token, which only Terraform can resolve; add --vpc with the VPC's id`
      : idRule("vpc")(given) && `--vpc ${given}: ${idRule("vpc")(given)}`
    : given !== undefined && `--vpc ${given}: the variables of ${env} already say which VPC it has; leave this out`;
  if (fault) throw new InputError([fault]);
  return given ?? existingVpc?.vpcId;
}

export async function runSweep(env: string, options: SweepOptions): Promise<void> {
  const { aws, identity }: ClusterSpec = (await loadEnvironment(env, options.envs)).spec;
  // The variables file of an on-premises cluster keeps its region after the last pool is removed.
  if (!aws)
    throw new InputError([
      `${env}: has no region, so there is nothing to sweep; if it had pools in AWS, put region back`,
    ]);
  await sweep(
    { ...targetIn(aws, identity), existingVpcId: existingVpcId(env, aws, options.vpc) },
    {
      delete: options.delete,
      buckets: options.bucket,
      timeoutSeconds: options.timeout,
      print: console.log,
    },
  );
}
