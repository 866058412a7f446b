import { InputError } from "../../core/problems";
import type { TalosConnection } from "./connect";
import { readEtcd } from "./etcd";

/** Saves a snapshot from a healthy member of etcd. `talosctl` gives it mode 0600, and its name once it is whole. */
export async function saveSnapshot(cluster: TalosConnection, file: string, seconds: number): Promise<void> {
  const { members } = await readEtcd(cluster);
  // A member that only reports an alarm, such as a full database, still gives a snapshot.
  const source = members.find(({ fault }) => !fault) ?? members.find(({ isLeader }) => isLeader);
  const node = cluster.controlPlanes.find(({ name }) => name === source?.name);
  if (!node)
    throw new InputError([
      `${cluster.name}: etcd has no quorum, so it gives no snapshot; see docs/state-and-recovery.md`,
    ]);
  await cluster.talos.call(node.address, ["etcd", "snapshot", "--", file], { seconds });
}
