import { ClusterAutoscaler } from "../../../modules/addons/cluster-autoscaler";

export {
  RemoteCloudController,
  type RemoteCloudControllerProps,
  type RemoteControllerProps,
} from "../../../modules/addons/aws-cloud-controller";

/** @deprecated Give `ClusterAutoscaler` the `key`. */
export class RemoteClusterAutoscaler extends ClusterAutoscaler {}
