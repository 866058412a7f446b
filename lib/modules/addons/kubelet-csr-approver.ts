import type { Construct } from "constructs";
import { EVERYWHERE, hostOf, networkOf, without } from "../../core/cidr";
import type { ClusterSpec } from "../../spec/cluster";
import { checkProps } from "../../terraform/props";
import { HelmChart, type AddonProps, type Chart } from "./chart";
import type { AddonDefinition } from "./definition";
import { ON_CONTROL_PLANES, replicasFor } from "./pods";

const CHART: Chart = {
  name: "kubelet-csr-approver",
  repository: "https://postfinance.github.io/kubelet-csr-approver",
  version: "1.2.14",
};

export interface KubeletCsrApproverProps extends AddonProps {
  readonly controlPlaneCount: number;
  /** The names of the nodes outside EC2. @default none */
  readonly nodeNames?: readonly string[];
  /** The ranges that hold the nodes' addresses. Leave out the Services' range, which has the API server's address. */
  readonly ranges: readonly string[];
  /** The addresses that nodes in EC2 have. A public one comes with a second DNS name. @default no node is in EC2 */
  readonly ec2?: "private" | "public";
}

const PRIVATE_NAME = String.raw`(ip(-\d+){4}|i-[0-9a-f]+)(\.[a-z0-9.-]+)?`;
const PUBLIC_NAME = String.raw`ec2(-\d+){4}\.[a-z0-9.-]+\.amazonaws\.com(\.cn)?`;

/**
 * Approves the kubelets' requests for serving certificates. The cluster's own authority signs those, so the approver
 * accepts only the names and addresses that a node can have.
 */
export class KubeletCsrApprover extends HelmChart {
  constructor(scope: Construct, id: string, props: KubeletCsrApproverProps) {
    checkProps({ scope, id }, props, [], ["ranges.#"]);
    const { nodeNames = [], ranges, ec2 } = props;
    const names = [...nodeNames, ...(ec2 ? [PRIVATE_NAME] : []), ...(ec2 === "public" ? [PUBLIC_NAME] : [])];
    const values = {
      ...ON_CONTROL_PLANES,
      replicas: replicasFor(props.controlPlaneCount),
      providerRegex: `^(${names.join("|")})$`,
      providerIpPrefixes: ranges,
      // The cluster's DNS does not know the nodes' names.
      bypassDnsResolution: true,
      allowedDnsNames: ec2 ? 3 : 1,
      // A public name does not begin with the node's.
      bypassHostnameCheck: ec2 === "public",
    };
    super(scope, id, { ...props, chart: CHART, values: [values] });
  }
}

function nodeFacts({
  hosting,
  nodes,
  pools,
  aws,
  talos,
}: ClusterSpec): Omit<KubeletCsrApproverProps, "controlPlaneCount"> {
  const ofCluster = talos ? [talos.podCidr, talos.serviceCidr] : [];
  if (hosting.inAws) return { ec2: "private", ranges: aws?.vpcCidr ? [aws.vpcCidr] : without(EVERYWHERE, ofCluster) };
  const addresses = Object.values(nodes).flatMap(({ address, management }) => [address, management?.address]);
  const known = addresses.filter((address) => address !== undefined);
  const site = { nodeNames: Object.keys(nodes), ranges: known.map((address) => `${hostOf(address)}/32`) };
  if (Object.keys(pools).length === 0) return site;
  // A pool's node may have any public address. The rest of the site's subnet is left out, as it has the VIP.
  const elsewhere = without(EVERYWHERE, [...ofCluster, ...known.map(networkOf)]);
  return { ...site, ec2: "public", ranges: [...site.ranges, ...elsewhere] };
}

export const kubeletCsrApprover: AddonDefinition = {
  chart: CHART,
  stage: "services",
  // EKS approves its own nodes' requests.
  runsOn: ({ system }) => system === "talos",
  enabledBy: "enable_metrics_server",
  install({ scope, cluster, add }) {
    const settings = { ...nodeFacts(cluster), controlPlaneCount: cluster.controllerNodeCount };
    return add((props) => new KubeletCsrApprover(scope, "kubelet_csr_approver", { ...props, ...settings }));
  },
};
