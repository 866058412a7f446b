import * as current from "../../features/aws/build";
import type { AwsVariables } from "../../features/aws/variables";
import type { CommonVariables } from "../../features/cluster/variables";
import type { VpcProps } from "../../modules/aws/network";
import type { ClusterIdentity } from "../../modules/aws/rules/tags";
import type { ClusterStack } from "../../terraform/stack";
import { specFrom } from "../spec";

type Variables = CommonVariables & AwsVariables;

/** @deprecated Use `createStack`, or the constructs. */
export function addAwsProvider(stack: ClusterStack, v: Variables): void {
  current.addAwsProvider(stack, specFrom(v).aws);
}

/** @deprecated Use `environment.spec.identity`. */
export function identityOf(v: Variables): ClusterIdentity {
  const ofAccount = { permissionsBoundary: v.permissions_boundary, kmsKeyArn: v.kms_key_arn };
  return { clusterName: v.cluster_name, environment: v.environment, project: v.project, tags: v.tags, ...ofAccount };
}

/** @deprecated Use `environment.spec.identity` and `environment.spec.aws`. */
export function vpcPropsOf(v: Variables): VpcProps {
  const { availabilityZones, singleNatGateway, existingVpc } = specFrom(v).aws;
  return { ...identityOf(v), availabilityZones, vpcCidr: v.vpc_cidr, singleNatGateway, existingVpc };
}

/** @deprecated Use `createStack`, or the constructs. */
export function awsPins(v: Variables): Record<string, string> {
  return current.awsPins(specFrom(v).aws);
}
