import { placeTenantPools } from "../../features/auto-nodes/layout";
import { billedNetwork, natGatewayZones } from "../../features/aws/layout";
import { placePools } from "../../features/pools/layout";
import { isPrivateRange, SYSTEM_POOL } from "../../modules/aws/eks/rules";
import type { Layout } from "../../spec/layout";
import type { Platform } from "../platform";
import { EksStack } from "./build";
import { eksClaims, eksProblems } from "./checks";
import { resolveEks, type EksSpec } from "./resolve";
import { eksConflicts, eksVariables } from "./variables";

function layout(spec: EksSpec): Layout {
  const { aws, autoNodes } = spec;
  const endpoint = aws.adminCidrs.every(isPrivateRange) ? "private" : "public and private";
  return {
    entrance: [`EKS ${spec.kubernetesVersion} control plane`, `${endpoint} endpoint`],
    tenantHost: autoNodes?.host,
    nodes: [],
    pools: [
      ...placePools({ ...spec.groups, [SYSTEM_POOL]: spec.systemNodes }, "managed node group", aws),
      ...placePools(spec.nodePools, "Karpenter", aws),
      ...(autoNodes ? placeTenantPools(autoNodes) : []),
    ],
    zones: aws.availabilityZones,
    natGatewayZones: natGatewayZones(aws),
    billed: [
      ["EKS control planes", 1, "", "eksCluster"],
      // The load balancer controller creates a public load balancer for vCluster Platform.
      ...billedNetwork(aws, autoNodes && "public"),
      ["KMS keys", Number(!spec.identity.kmsKeyArn), "", "kmsKey"],
    ],
  };
}

/** The platform for `platform = "eks"`, which runs Amazon EKS. */
export const eks: Platform<typeof eksVariables, EksSpec> = {
  variables: eksVariables,
  conflicts: eksConflicts,
  resolve: resolveEks,
  check: eksProblems,
  operation: () => ({ manager: "eks" }),
  claims: eksClaims,
  layout,
  build: (scope, environment) => new EksStack(scope, environment),
};
