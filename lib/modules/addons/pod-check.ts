import type { Construct } from "constructs";
import { IMAGES } from "../../core/versions";
import type { Dependent } from "../../terraform/meta-arguments";
import { KubernetesObjects } from "./objects";
import { ON_CONTROL_PLANES, RESTRICTED_CONTAINER, RESTRICTED_POD } from "./pods";

const NAME = "pod-check";

/**
 * Makes the deploy wait for one idle pod on a control plane, which starts only when the CNI and any cloud controller
 * work. Helm's own wait lets those DaemonSets lack one or two pods, which in a small cluster is all of them.
 */
export class PodCheck extends KubernetesObjects {
  constructor(scope: Construct, id: string, { dependsOn }: Dependent = {}) {
    const labels = { "app.kubernetes.io/name": NAME };
    const pod = {
      ...ON_CONTROL_PLANES,
      automountServiceAccountToken: false,
      terminationGracePeriodSeconds: 0,
      securityContext: RESTRICTED_POD,
      containers: [{ name: "pause", image: IMAGES.pause, securityContext: RESTRICTED_CONTAINER }],
    };
    const spec = { replicas: 1, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } };
    const deployment = { apiVersion: "apps/v1", kind: "Deployment", metadata: { name: NAME }, spec };
    super(scope, id, { name: NAME, objects: { deployment }, dependsOn });
  }
}
