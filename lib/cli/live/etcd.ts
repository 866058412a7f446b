import { attempt } from "./calls";
import type { DeployedNode, TalosConnection } from "./connect";

export interface EtcdMember {
  /** The id in hexadecimal, as `talosctl` prints and takes it. */
  readonly id: string;
  /** The node's name. A member that is none of the deployed control planes has its host name. */
  readonly name: string;
  readonly isLeader: boolean;
  readonly isLearner: boolean;
  /** Why the member cannot be counted on. A healthy member has no fault. */
  readonly fault?: string;
}

export interface EtcdState {
  readonly hasQuorum: boolean;
  /** The list is empty without a quorum, as etcd does not list its members then. */
  readonly members: readonly EtcdMember[];
  /** The control planes that are not members. */
  readonly outsiders: readonly string[];
}

/** The number of log entries that etcd keeps for a slow follower. One that lags further must be sent a snapshot. */
const MOST_LAG = 5000;

const NO_LEADER = /^0*$/;

type Row = Readonly<Record<string, string | undefined>>;

/** Reads a table whose cells begin under their headings. A cell may be empty, or hold spaces. */
export function parseTable(text: string): Row[] {
  const [header = "", ...lines] = text.split("\n").filter((line) => line.trim());
  const columns = [...header.matchAll(/\S+(?: \S+)*/g)];
  return lines.map((line) =>
    Object.fromEntries(
      columns.map((column, at) => [column[0], line.slice(column.index, columns[at + 1]?.index).trim()]),
    ),
  );
}

function faultOf(status: Row | undefined, isLearner: boolean, newest: number): string | undefined {
  if (!status) return "does not answer";
  if (status.ERRORS) return `reports ${status.ERRORS}`;
  if (NO_LEADER.test(status.LEADER ?? "")) return "has no leader";
  if (isLearner) return "is still a learner";
  return newest - Number(status["RAFT APPLIED INDEX"]) > MOST_LAG ? "is still catching up" : undefined;
}

/** Joins the list of members with the status that each control plane gives of its own member. */
export function etcdState(
  controlPlanes: readonly DeployedNode[],
  listed: readonly Row[],
  statuses: readonly (Row | undefined)[],
): EtcdState {
  const newest = Math.max(...statuses.map((status) => Number(status?.["RAFT INDEX"] ?? 0)));
  const members = listed.map(({ ID: id = "", HOSTNAME, LEARNER, "PEER URLS": urls = "" }): EtcdMember => {
    const at = statuses.findIndex((status) => status?.MEMBER === id);
    const node = controlPlanes[at] ?? controlPlanes.find(({ address }) => urls.includes(`//${address}:`));
    const isLearner = LEARNER === "true";
    const fault = faultOf(statuses[at], isLearner, newest);
    return { id, name: node?.name ?? (HOSTNAME || id), isLeader: statuses[at]?.LEADER === id, isLearner, fault };
  });
  return {
    hasQuorum: statuses.some((status) => !NO_LEADER.test(status?.LEADER ?? "")),
    members,
    outsiders: controlPlanes.map(({ name }) => name).filter((name) => !members.some((member) => member.name === name)),
  };
}

export async function readEtcd({ talos, controlPlanes }: TalosConnection): Promise<EtcdState> {
  const table = async (address: string, command: string): Promise<Row[]> =>
    parseTable((await attempt(talos.call(address, ["etcd", command]))).value ?? "");
  const statuses = await Promise.all(controlPlanes.map(async ({ address }) => (await table(address, "status"))[0]));
  const led = controlPlanes.filter((_, at) => !NO_LEADER.test(statuses[at]?.LEADER ?? ""));
  let listed: Row[] = [];
  for (const { address } of led) if (listed.length === 0) listed = await table(address, "members");
  return etcdState(controlPlanes, listed, statuses);
}

export function etcdProblems({ hasQuorum, members, outsiders }: EtcdState): string[] {
  if (!hasQuorum) return ["etcd has no quorum, or no control plane can be reached"];
  return [
    ...members.flatMap(({ name, fault }) => (fault ? `etcd's member ${name} ${fault}` : [])),
    ...outsiders.map((name) => `${name} is not a member of etcd`),
  ];
}

/** Returns why etcd could not spare a control plane, while it restarts or after it has left. */
export function quorumRisk(etcd: EtcdState, name: string, change: "restart" | "leave"): string | undefined {
  if (!etcd.hasQuorum || etcd.members.length === 0) return "etcd has no quorum";
  const voters = etcd.members.filter(({ isLearner }) => !isLearner);
  const others = voters.filter((member) => member.name !== name);
  if (others.length === voters.length) return undefined;
  const healthy = others.filter(({ fault }) => !fault).length;
  const size = change === "leave" ? others.length : voters.length;
  return 2 * healthy > size
    ? undefined
    : `without ${name}, etcd would have ${healthy} healthy of ${size} members, and lose its quorum`;
}
