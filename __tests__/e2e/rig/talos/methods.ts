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
import { imageTag, keyPairOf, schematicIn } from "./config";
import { controlPlaneConfig, ETCD_METHODS, etcdOf, sendChunks, wrapping } from "./etcd-methods";
import { failure, packEvent } from "./protocol";
import { RESOURCE_METHODS } from "./resources";

/** Gives the node's message. A method that streams gives its last one, and may `send` others before. */
export type Method = (request: TalosRequest, cluster: TalosCluster) => Values | undefined | Promise<Values | undefined>;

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

const METHODS: Record<string, Method> = {
  ...ETCD_METHODS,
  ...RESOURCE_METHODS,

  ApplyConfiguration: applyConfiguration,

  ImagePull: () => ({}),

  Disks: () => ({}),

  Version: ({ node }) => ({ version: { tag: node.version } }),

  async Bootstrap(request, cluster) {
    const { node, body } = request;
    if (!node.running || node.health !== "healthy")
      throw failure("FAILED_PRECONDITION", "bootstrap is not available yet");
    if (!node.running.isControlPlane) {
      throw failure("FAILED_PRECONDITION", "bootstrap can only be performed on a control plane node");
    }
    if (node.etcdMemberId) throw failure("ALREADY_EXISTS", "etcd data directory is not empty");
    cluster.record("bootstrap", request);
    // A real node would take the call and never serve Kubernetes. This code is the only one that the provider does not retry.
    const recovery = body.recoverEtcd
      ? { snapshot: node.recoverySnapshot!, skipHashCheck: body.recoverSkipHashCheck }
      : undefined;
    await cluster.bootstrap(node, recovery).catch((error) => {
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

  async Read(request, cluster) {
    const { node, body } = request;
    if (body.path === "/proc/sys/kernel/random/boot_id") return { bytes: Buffer.from(`${node.bootId}\n`) };
    // A snapshot is the database and its SHA-256.
    if (body.path === "/var/lib/etcd/member/snap/db" && node.etcdMemberId)
      return sendChunks(request, (await cluster.kubernetes.snapshot()).subarray(0, -32));
    throw failure("NOT_FOUND", `stat ${body.path}: no such file or directory`);
  },

  /** Clients take an empty first message as the sign that the watch has begun. */
  Events({ node, body: { tailEvents }, send, closed }) {
    const past = tailEvents < 0 ? node.events : node.events.slice(Math.max(node.events.length - tailEvents, 0));
    for (const event of [{}, ...past]) send(event);
    return node.follow("event", closed, send);
  },

  Reboot(request, cluster) {
    const actorId = randomUUID();
    cluster.record("reboot", request);
    request.node.restartFor("rebooting", cluster);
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
    const schematic = schematicIn(body.image);
    if (!imageTag(body.image))
      throw new Error(`error validating installer image "${body.image}": the rig needs a version as its tag`);
    if (schematic && !cluster.factory.extensionsOf(schematic))
      throw new Error(
        `error validating installer image "${body.image}": failed to pull image: ${body.image}: not found`,
      );
    if (node.running?.isControlPlane && !body.force && !body.preserve) {
      wrapping("failed to acquire upgrade mutex", () => etcdOf(cluster).assertQuorum());
      wrapping("error validating etcd for upgrade", () => etcdOf(cluster).validateForUpgrade());
    }
    const actorId = randomUUID();
    cluster.record("upgrade", request, { image: body.image });
    node.restartFor("upgrading", cluster, body.image);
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
