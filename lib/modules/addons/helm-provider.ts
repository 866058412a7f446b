import { HelmProvider, type HelmProviderKubernetes } from "@cdktf/provider-helm/lib/provider";
import { TerraformStack } from "cdktf";
import type { Construct } from "constructs";
import { PROVIDER_VERSIONS } from "../../core/versions";
import { literal } from "../../terraform/expressions";
import type { EksCluster } from "../aws/eks/cluster";
import { tokenCommand } from "../aws/eks/rules";
import type { TalosCluster } from "../talos/cluster";

export function helmAccess({ access: { caCertificate, ...access } }: TalosCluster): HelmProviderKubernetes {
  return { ...access, clusterCaCertificate: caCertificate };
}

/** The providers fetch their own tokens, because a first deploy outlasts one of 15 minutes. */
export function eksAccess(
  cluster: EksCluster,
): Pick<HelmProviderKubernetes, "host" | "clusterCaCertificate"> & { exec: ReturnType<typeof tokenCommand> } {
  const command = tokenCommand(cluster.props.clusterName, cluster.props);
  const exec = { ...command, args: literal(command.args) };
  return { host: cluster.resource.endpoint, clusterCaCertificate: cluster.caCertificate, exec };
}

export function addHelmProvider(scope: Construct, kubernetes: HelmProviderKubernetes): HelmProvider {
  const stack = TerraformStack.of(scope);
  stack.addOverride("terraform.required_providers.helm.version", PROVIDER_VERSIONS.helm);
  return new HelmProvider(stack, "helm", { kubernetes });
}

/** Gives the stack of `scope` a Helm provider for a cluster, which may be in another stack. */
export function connectHelm(scope: Construct, cluster: TalosCluster | EksCluster): HelmProvider {
  return addHelmProvider(scope, "kubeconfig" in cluster ? helmAccess(cluster) : eksAccess(cluster));
}
