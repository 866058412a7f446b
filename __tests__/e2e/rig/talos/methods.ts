/** What a node does for each call of the Talos API, with Talos's own refusals. */
import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { credentialsOf, kubeconfigText } from "../kubernetes/kubernetes";
import { issueAdmin } from "../kubernetes/pki";
import { must, run } from "../process";
import type { Values } from "../stand-in/values";
import type { TalosRequest } from "./apid";
import { applyConfiguration } from "./apply-configuration";
import type { TalosCluster } from "./cluster";
import { imageTag, keyPairOf } from "./config";
import { failure, packEvent } from "./protocol";

/** Gives the node's message. A method that streams gives its last one, and may `send` others before. */
type Method = (request: TalosRequest, cluster: TalosCluster) => Values | undefined | Promise<Values | undefined>;

function controlPlaneConfig({ node }: TalosRequest, name: string) {
  if (!node.running?.isControlPlane) throw failure("UNIMPLEMENTED", `${name} is only available on control plane nodes`);
  return node.running;
}

/** Runs an action, and wraps its error as Go does. */
function wrapping<T>(context: string, action: () => T) {
  try {
    return action();
  } catch (error) {
    if (!(error as Values).code) (error as Error).message = `${context}: ${(error as Error).message}`;
    throw error;
  }
}

/** Where no etcd listens, a real node keeps its caller waiting before it gives this error. */
function etcdOf({ etcd }: TalosCluster) {
  if (!etcd?.active.length) throw failure("DEADLINE_EXCEEDED", "context deadline exceeded");
  return etcd;
}

function localEtcd({ node }: TalosRequest, cluster: TalosCluster) {
  if (cluster.etcd?.active.some((member) => member.node === node)) return cluster.etcd;
  throw failure("DEADLINE_EXCEEDED", "context deadline exceeded");
}

async function tarGz(name: string, text: string) {
  const cwd = mkdtempSync(join(tmpdir(), "tar-"));
  try {
    writeFileSync(join(cwd, name), text, { mode: 0o600 });
    await must(run("tar", ["--format=ustar", "-czf", "out", name], { cwd }));
    return readFileSync(join(cwd, "out"));
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

const CHUNK_BYTES = 1 << 20;

const METHODS: Record<string, Method> = {
  ApplyConfiguration: applyConfiguration,

  Disks: () => ({}),

  Version: ({ node }) => ({ version: { tag: node.version } }),

  async Bootstrap(request, cluster) {
    const { node } = request;
    if (!node.running || node.health !== "healthy")
      throw failure("FAILED_PRECONDITION", "bootstrap is not available yet");
    if (!node.running.isControlPlane) {
      throw failure("FAILED_PRECONDITION", "bootstrap can only be performed on a control plane node");
    }
    if (node.etcdMemberId) throw failure("ALREADY_EXISTS", "etcd data directory is not empty");
    cluster.record("bootstrap", request);
    // A real node would take the call and never serve Kubernetes. This code is the only one that the provider does not retry.
    await cluster.bootstrap(node).catch((error) => {
      throw failure("INVALID_ARGUMENT", `The rig cannot start Kubernetes from this node's config: ${error.message}`);
    });
    return {};
  },

  async Kubeconfig(request, cluster) {
    const { ca, clusterName, controlPlane } = controlPlaneConfig(request, "kubeconfig").cluster;
    cluster.record("kubeconfig", request);
    const credentials = credentialsOf(controlPlane.endpoint, keyPairOf(ca), await issueAdmin(keyPairOf(ca)));
    return { bytes: await tarGz("kubeconfig", kubeconfigText(clusterName, credentials)) };
  },

  Read({ node, body }) {
    if (body.path !== "/proc/sys/kernel/random/boot_id")
      throw new Error(`stat ${body.path}: no such file or directory`);
    return { bytes: Buffer.from(`${node.bootId}\n`) };
  },

  /** Clients take an empty first message as the sign that the watch has begun. */
  Events({ node, body: { tailEvents }, send, closed }) {
    const past = tailEvents < 0 ? node.events : node.events.slice(Math.max(node.events.length - tailEvents, 0));
    for (const event of [{}, ...past]) send(event);
    return new Promise((resolve) => {
      const end = () => {
        node.off("event", send).off("stop", end);
        resolve(undefined);
      };
      node.on("event", send).on("stop", end);
      void closed.then(end);
    });
  },

  Reboot(request, cluster) {
    const actorId = randomUUID();
    cluster.record("reboot", request);
    request.node.reboot(cluster.rebootSeconds);
    return { actorId };
  },

  async Shutdown(request, cluster) {
    await request.node.watched();
    const actorId = randomUUID();
    cluster.record("shutdown", request);
    request.node.shutDown(actorId);
    return { actorId };
  },

  Upgrade(request, cluster) {
    const { node, body } = request;
    const version = imageTag(body.image);
    if (!version)
      throw new Error(`error validating installer image "${body.image}": the rig needs a version as its tag`);
    if (node.running?.isControlPlane && !body.force && !body.preserve) {
      wrapping("failed to acquire upgrade mutex", () => etcdOf(cluster).assertQuorum());
      wrapping("error validating etcd for upgrade", () => etcdOf(cluster).validateForUpgrade());
    }
    const actorId = randomUUID();
    cluster.record("upgrade", request, { image: body.image });
    node.version = version;
    node.reboot(cluster.rebootSeconds);
    return { ack: "Upgrade request received", actorId };
  },

  async Reset(request, cluster) {
    const { node, body } = request;
    await node.watched();
    const actorId = randomUUID();
    try {
      if (body.graceful && node.running?.isControlPlane)
        wrapping("failed to leave cluster", () => etcdOf(cluster).leave(node));
    } catch (error) {
      // The call succeeds, and the sequence that it starts fails.
      const message = (error as Error).message;
      node.publish(packEvent("SequenceEvent", { sequence: "reset", error: { message } }, actorId));
      return { actorId };
    }
    cluster.record("reset", request);
    if (body.mode !== "USER_DISKS") node.wipe(body.systemPartitionsToWipe.map(({ label }: Values) => label));
    node.shutDown(actorId, body.reboot ? cluster.rebootSeconds : undefined);
    return { actorId };
  },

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
    const bytes = await cluster.kubernetes.snapshot();
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES)
      request.send({ bytes: bytes.subarray(start, start + CHUNK_BYTES) });
    return undefined;
  },

  EtcdStatus(request, cluster) {
    controlPlaneConfig(request, "etcd status");
    const { hasQuorum, active } = localEtcd(request, cluster);
    const standing = hasQuorum ? { leader: active[0]!.id } : { errors: ["etcdserver: no leader"] };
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
};

/** These need the administrator's role in maintenance mode, which only a connection over SideroLink has. */
const NEED_SIDEROLINK = ["Version", "Upgrade", "Reset"];

export async function perform(request: TalosRequest, cluster: TalosCluster) {
  const { node, method } = request;
  if (!node.running && method !== "Disks" && method !== "ApplyConfiguration") {
    if (node.usesMaintenanceServer) {
      const forbidden = NEED_SIDEROLINK.includes(method);
      throw failure(
        "UNIMPLEMENTED",
        forbidden ? "API is not implemented in maintenance mode" : `method ${method} not implemented`,
      );
    }
    if (method !== "Version") throw failure("PERMISSION_DENIED", "not authorized");
  }
  const isAllowed = (role: string) => role === "os:admin" || (role === "os:etcd:backup" && method === "EtcdSnapshot");
  if (node.running && !request.roles.some(isAllowed)) throw failure("PERMISSION_DENIED", "not authorized");
  return METHODS[method]!(request, cluster);
}
