import type { Construct } from "constructs";
import { POOL_LABEL } from "../../core/pools";
import { kubernetesImages } from "../../core/versions";
import { Addon, WITH_CONTROL_PLANE_ROLE, type ControllerProps } from "./addon";

export interface ClusterAutoscalerProps extends ControllerProps {
  readonly kubernetesVersion: string;
}

/** Cluster Autoscaler for a cluster's Auto Scaling groups. It runs on fixed nodes, so every pool may be empty. */
export class ClusterAutoscaler extends Addon {
  constructor(scope: Construct, id: string, props: ClusterAutoscalerProps) {
    const { identity } = props;
    const values = {
      ...(identity
        ? { nodeSelector: identity.nodeSelector, rbac: { serviceAccount: { name: identity.serviceAccount } } }
        : WITH_CONTROL_PLANE_ROLE),
      fullnameOverride: "cluster-autoscaler",
      cloudProvider: "aws",
      awsRegion: props.region,
      autoDiscovery: { clusterName: props.clusterName },
      image: { tag: kubernetesImages(props.kubernetesVersion).clusterAutoscaler },
      resources: { requests: { cpu: "100m", memory: "300Mi" } },
      extraArgs: {
        // Pools that differ only in zone and name grow evenly.
        "balance-similar-node-groups": true,
        "balancing-ignore-label": POOL_LABEL,
        // Otherwise one CoreDNS pod keeps a node running.
        "skip-nodes-with-system-pods": false,
        v: 2,
      },
    };
    super(scope, id, "cluster-autoscaler", values, props);
  }
}
