/** Claims for the real EBS controller to serve. */
import { EC2 } from "@aws-sdk/client-ec2";
import { until, type Rig } from "../rig";
import type { Values } from "../rig/stand-in/values";
import { tagsOf } from "./talos-aws";
import { PAUSE, readyPodsIn } from "./workloads";

export const NEEDS_EBS_CONTROLLER = {
  programs: ["aws-ebs-csi-driver"],
  goPrograms: ["csi-provisioner" as const],
  charts: true,
};

const CLAIMS = "/api/v1/namespaces/default/persistentvolumeclaims";

const logsOf = (rig: Rig) => () =>
  `a volume:\n${rig.controllers.log("ebs-csi-controller")}\n${rig.controllers.log("csi-provisioner")}`;

export const volumesOfDriver = async (rig: Rig) =>
  (await new EC2(rig.aws.config).describeVolumes({})).Volumes!.filter(({ Tags }) => tagsOf(Tags).CSIVolumeName);

/** Claims 7 GiB of the default class for a pod. Gives the pod once it runs. */
export async function claimVolume(rig: Rig): Promise<Values> {
  const { api, nodes } = rig.kubelets;
  // Each node's plugin would register itself so.
  for (const { metadata, spec } of nodes) {
    const driver = {
      name: "ebs.csi.aws.com",
      nodeID: spec.providerID.split("/").at(-1),
      topologyKeys: ["topology.kubernetes.io/zone"],
    };
    await api.call("POST", "/apis/storage.k8s.io/v1/csinodes", {
      metadata: { name: metadata.name },
      spec: { drivers: [driver] },
    });
  }
  const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "7Gi" } } };
  expect((await api.call("POST", CLAIMS, { metadata: { name: "data" }, spec })).spec.storageClassName).toBe("gp3");
  const volumes = [{ name: "data", persistentVolumeClaim: { claimName: "data" } }];
  await api.call("POST", "/api/v1/namespaces/default/pods", {
    metadata: { name: "database" },
    spec: { containers: [PAUSE], volumes },
  });
  return until(logsOf(rig), () => readyPodsIn(rig, "default")[0], 120);
}

/** Deletes the pod and its claim, and waits for the volume to go. */
export async function dropClaim(rig: Rig) {
  await rig.kubelets.api.call("DELETE", "/api/v1/namespaces/default/pods/database");
  await rig.kubelets.api.call("DELETE", `${CLAIMS}/data`);
  await until(logsOf(rig), async () => (await volumesOfDriver(rig)).length === 0, 120);
}
