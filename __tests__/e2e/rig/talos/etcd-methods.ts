/** What a control plane does for the calls that concern etcd, with Talos's own refusals. */
import type { Values } from "../stand-in/values";
import type { TalosRequest } from "./apid";
import type { TalosCluster } from "./cluster";
import type { Method } from "./methods";
import { failure } from "./protocol";

export function controlPlaneConfig({ node }: TalosRequest, name: string) {
  if (!node.running?.isControlPlane) throw failure("UNIMPLEMENTED", `${name} is only available on control plane nodes`);
  return node.running;
}

/** Runs an action, and wraps its error as Go does. */
export function wrapping<T>(context: string, action: () => T) {
  try {
    return action();
  } catch (error) {
    if (!(error as Values).code) (error as Error).message = `${context}: ${(error as Error).message}`;
    throw error;
  }
}

/** Where no etcd listens, a real node keeps its caller waiting before it gives this error. */
export function etcdOf({ etcd }: TalosCluster) {
  if (!etcd?.active.length) throw failure("DEADLINE_EXCEEDED", "context deadline exceeded");
  return etcd;
}

function localEtcd({ node }: TalosRequest, cluster: TalosCluster) {
  if (cluster.etcd?.active.some((member) => member.node === node)) return cluster.etcd;
  throw failure("DEADLINE_EXCEEDED", "context deadline exceeded");
}

const CHUNK_BYTES = 1 << 20;

export function sendChunks({ send }: TalosRequest, bytes: Buffer) {
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES)
    send({ bytes: bytes.subarray(start, start + CHUNK_BYTES) });
  return undefined;
}

export const ETCD_METHODS: Record<string, Method> = {
  EtcdMemberList(request, cluster) {
    controlPlaneConfig(request, "member list");
    const etcd = localEtcd(request, cluster);
    etcd.assertQuorum();
    const members = etcd.members.map(({ id, hostname, address }) => ({
      id,
      hostname,
      peerUrls: [`https://${address}:2380`],
      clientUrls: [`https://${address}:2379`],
    }));
    return { members };
  },

  async EtcdSnapshot(request, cluster) {
    controlPlaneConfig(request, "etcd snapshot");
    localEtcd(request, cluster);
    return sendChunks(request, await cluster.kubernetes.snapshot());
  },

  EtcdStatus(request, cluster) {
    controlPlaneConfig(request, "etcd status");
    const { leader } = localEtcd(request, cluster);
    const standing = leader ? { leader: leader.id } : { errors: ["etcdserver: no leader"] };
    return { memberStatus: { memberId: request.node.etcdMemberId, ...standing } };
  },

  EtcdLeaveCluster(request, cluster) {
    controlPlaneConfig(request, "etcd leave");
    wrapping("failed to leave cluster", () => etcdOf(cluster).leave(request.node));
    return {};
  },

  EtcdRemoveMemberByID(request, cluster) {
    controlPlaneConfig(request, "etcd remove member");
    wrapping("failed to remove member", () => etcdOf(cluster).remove(request.body.memberId));
    return {};
  },

  EtcdForfeitLeadership(request, cluster) {
    controlPlaneConfig(request, "etcd forfeit leadership");
    wrapping("failed to forfeit leadership", () => localEtcd(request, cluster).forfeit(request.node));
    return {};
  },

  EtcdRecover(request) {
    controlPlaneConfig(request, "etcd recover");
    request.node.recoverySnapshot = request.body.bytes;
    return {};
  },

  /** etcd is the only service that a node lists. Without data it waits, in "Preparing", for a cluster to join. */
  ServiceList({ node }) {
    const state = node.etcdMemberId ? "Running" : node.etcdStopped ? "Finished" : "Preparing";
    return { services: node.running!.isControlPlane ? [{ id: "etcd", state, events: {}, health: {} }] : [] };
  },
};
