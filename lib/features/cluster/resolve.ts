import type { AwsSpec, ClusterSpec } from "../../spec/cluster";
import type { Fields, Setting } from "../../spec/setting";
import { awsAccess, backendSettings } from "../../terraform/backend";
import { resolveWorkloads } from "../workloads/resolve";
import type { CommonVariables } from "./variables";

type ProtectionVariables = CommonVariables & { allow_quorum_loss?: boolean; remove_pools?: string[] };
type AccountVariables = { permissions_boundary?: string; kms_key_arn?: string };

/** Resolves the fields of a spec that come from the variables of every platform. */
export function resolveCluster(
  v: Setting<ProtectionVariables & AccountVariables & { kubernetes_version: string }>,
  stackName: string,
  aws: AwsSpec | undefined,
): Fields<ClusterSpec, "identity" | "kubernetesVersion" | "backend" | "protection" | "workloads"> {
  return {
    identity: v.resolve(
      v.pick("cluster_name", "environment", "project", "tags", "permissions_boundary", "kms_key_arn"),
    ),
    kubernetesVersion: v.at("kubernetes_version"),
    backend: v.at("backend").map((choice) => backendSettings(stackName, choice, aws && awsAccess(aws))),
    protection: v.resolve({
      enabled: v.at("enable_deletion_protection"),
      remove: v.at("remove_nodes"),
      rebuild: v.at("rebuild_nodes"),
      removePools: v.at("remove_pools").or([]),
      allowQuorumLoss: v.at("allow_quorum_loss").or(false),
      termination: v.at("enable_termination_protection"),
    }),
    workloads: resolveWorkloads(v, aws),
  };
}
