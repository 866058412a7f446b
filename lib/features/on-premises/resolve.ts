import { hostOf } from "../../core/cidr";
import { namesWithRole, type Nodes } from "../../core/nodes";
import { DEFAULT_ROOT_VOLUME_GIB } from "../../modules/aws/rules/volumes";
import { GUEST_AGENT_EXTENSION } from "../../modules/proxmox/rules";
import type { Lan, LanNode } from "../../modules/talos/lan";
import type { FixedNode, TalosClusterSpec } from "../../spec/cluster";
import type { Fields, Setting } from "../../spec/setting";
import { resolveAws } from "../aws/resolve";
import { resolveCluster } from "../cluster/resolve";
import { resolveImages } from "../images/resolve";
import { resolvePools } from "../pools/resolve";
import { patchedMaxPods, resolveTalos } from "../talos/resolve";
import { ON_PREMISES, type OnPremisesVariables } from "./variables";

export interface OnPremisesSpec extends TalosClusterSpec {
  readonly nodes: Nodes<FixedNode & LanNode>;
  readonly lan: Lan;
  /** The host name or address at which clients and nodes reach the Kubernetes API. */
  readonly endpointHost: string;
  /** The ranges from which the site reaches its workers in AWS. If they are unset, any address is allowed. */
  readonly siteCidrs?: readonly string[];
}

export function lanFields(v: Setting<OnPremisesVariables>): Fields<Lan> {
  return v.pick("gateway", "dns_servers", "vip", "vlan_id");
}

/** Resolves what Proxmox and bare metal share, given the platform's nodes. */
export function resolveOnPremises(
  v: Setting<OnPremisesVariables>,
  stackName: string,
  nodes: Setting<OnPremisesSpec["nodes"]>,
): Omit<OnPremisesSpec, "addons"> {
  const controlPlanes = namesWithRole(nodes.value, "control-plane");
  const talos = resolveTalos(v, {
    controlPlaneCount: nodes.map(() => controlPlanes.length),
    scheduleOnControlPlanes: namesWithRole(nodes.value, "worker").length === 0,
  });
  const aws = v.value.region ? resolveAws(v) : undefined;
  const scaling = resolvePools(v, {
    rootVolumeSizeGiB: DEFAULT_ROOT_VOLUME_GIB,
    // The QEMU guest agent is left out, because it waits for a device that EC2 lacks.
    extensions: talos.extensions.filter((name) => name !== GUEST_AGENT_EXTENSION),
    // The site's kernel arguments are for its hardware.
    kernelArgs: talos.kernelArgs.length > 0 ? [] : undefined,
    // The pools scale down eagerly, because a pod that fits on premises again is cheaper to run there.
    shrinksEagerly: true,
    impliedMaxPods: patchedMaxPods(v.value),
  });
  const firstAddress = nodes.value[controlPlanes[0] ?? ""]?.address ?? "";
  return v.resolve({
    ...resolveCluster(v, stackName, aws),
    ...scaling,
    ...v.pick("site_cidrs"),
    hosting: ON_PREMISES,
    aws,
    talos,
    nodes,
    controllerNodeCount: controlPlanes.length,
    images: resolveImages(talos, {}, scaling.pools.value),
    lan: v.resolve(lanFields(v)),
    endpointHost: talos.clusterEndpointHost ?? v.value.vip ?? hostOf(firstAddress),
  });
}
