import { randomBytes } from "node:crypto";
import type { TalosNode } from "./node";
import { failure } from "./protocol";

export interface Member {
  /** A 64-bit number, in decimal. */
  id: string;
  hostname: string;
  address: string;
  node: TalosNode;
}

const majorityOf = (count: number) => Math.floor(count / 2) + 1;

/** Who belongs to the control planes' etcd. The objects themselves are in the one real etcd behind the API server. */
export class Etcd {
  /** A member whose machine is gone stays until it is removed. */
  members: Member[] = [];
  private elected?: Member;
  private readonly clusterId: string;

  constructor(first: TalosNode) {
    this.clusterId = first.running!.cluster.id;
    this.add(first);
  }

  /** The members whose etcd runs. */
  get active() {
    return this.members.filter(
      ({ id, node }) => node.isUp && node.running && node.health === "healthy" && node.etcdMemberId === id,
    );
  }

  get hasQuorum() {
    return this.active.length >= majorityOf(this.members.length);
  }

  /** A leader stays one until it stops, leaves or forfeits. */
  get leader() {
    if (!this.active.includes(this.elected!)) this.elected = this.active[0];
    return this.hasQuorum ? this.elected : undefined;
  }

  forfeit(node: TalosNode) {
    if (this.members.length === 1) throw new Error("cannot forfeit leadership, only one member");
    if (this.leader?.node !== node) return;
    const next = this.members.find((member) => member.node !== node)!;
    if (!this.active.includes(next)) throw new Error("etcdserver: request timed out, leader transfer took too long");
    this.elected = next;
  }

  /** A control plane with no etcd data joins by itself, in the place of any member with its host name. */
  admit(nodes: TalosNode[]) {
    for (const node of nodes) {
      const belongs = node.running?.isControlPlane && node.running.cluster.id === this.clusterId;
      const waits = node.isUp && node.health === "healthy" && !node.etcdMemberId && !node.etcdStopped;
      if (!belongs || !waits || !this.hasQuorum) continue;
      this.members = this.members.filter(({ hostname }) => hostname !== node.hostname);
      this.add(node);
    }
  }

  assertQuorum() {
    if (!this.hasQuorum) throw new Error("etcdserver: no leader");
  }

  remove(id: string) {
    const refusal = (reason: string) => `failed to remove member ${id}: etcdserver: ${reason}`;
    this.assertQuorum();
    const remaining = this.members.filter((member) => member.id !== id);
    if (remaining.length === this.members.length) throw failure("NOT_FOUND", refusal("member not found"));
    if (remaining.length === 0) throw new Error(refusal("re-configuration failed due to not enough started members"));
    const active = this.active.filter((member) => member.id !== id);
    if (active.length < majorityOf(remaining.length)) throw new Error(refusal("unhealthy cluster"));
    this.members = remaining;
  }

  leave(node: TalosNode) {
    if (this.members.some(({ id }) => id === node.etcdMemberId)) this.remove(node.etcdMemberId!);
    node.etcdMemberId = undefined;
    node.etcdStopped = true;
  }

  validateForUpgrade() {
    if (this.members.length === 2) {
      throw new Error("etcd member count(2) is insufficient to maintain quorum if upgrade commences");
    }
    const ailing = this.members.find((member) => !this.active.includes(member));
    if (!ailing) return;
    throw new Error(
      `etcd member ${BigInt(ailing.id).toString(16).padStart(16, "0")} is not healthy; ` +
        "all members must be healthy to perform an upgrade: context deadline exceeded",
    );
  }

  private add(node: TalosNode) {
    node.etcdMemberId = randomBytes(8).readBigUInt64BE().toString();
    this.members.push({ id: node.etcdMemberId, hostname: node.hostname, address: node.address, node });
  }
}
