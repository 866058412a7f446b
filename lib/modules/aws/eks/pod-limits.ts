import { valueAt } from "../../../core/problems";
import { toYaml } from "../../../core/yaml";

/** The pod limit that AWS recommends once addresses no longer bound it. */
export const PREFIX_MAX_PODS = 110;

const isEnabled = (cniValues: unknown, name: string): boolean => String(valueAt(cniValues, ["env", name])) === "true";

/** Returns whether the VPC CNI gives each address slot of an interface a /28, so that a node holds many more pods. */
export function delegatesPrefixes(cniValues: unknown): boolean {
  return isEnabled(cniValues, "ENABLE_PREFIX_DELEGATION");
}

/** Counts a node's interfaces that hold no ordinary pods: the first under custom networking, and the trunk. */
export function reservedInterfaces(cniValues: unknown): number {
  return ["AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG", "ENABLE_POD_ENI"].filter((name) => isEnabled(cniValues, name)).length;
}

/**
 * Returns the user data that sets a managed group's pod limit, in base64. It uses the kubelet's flag, because EKS adds
 * its own limit to the kubelet's config after ours.
 */
export function maxPodsUserData(maxPods: number): string {
  const config = {
    apiVersion: "node.eks.aws/v1alpha1",
    kind: "NodeConfig",
    spec: { kubelet: { flags: [`--max-pods=${maxPods}`] } },
  };
  const lines = [
    ...["MIME-Version: 1.0", 'Content-Type: multipart/mixed; boundary="//"', ""],
    ...["--//", "Content-Type: application/node.eks.aws", "", toYaml(config), "--//--", ""],
  ];
  return Buffer.from(lines.join("\n")).toString("base64");
}
