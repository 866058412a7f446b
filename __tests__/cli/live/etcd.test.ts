import fc from "fast-check";
import { etcdProblems, etcdState, parseTable, quorumRisk, type EtcdState } from "../../../lib/cli/live/etcd";
import { restartRisk } from "../../../lib/cli/live/restart";

const PLANES = [1, 2, 3].map((n) => ({ name: `cp-0${n}`, role: "control-plane" as const, address: `10.0.0.${n}` }));
const LISTED = [1, 2, 3].map((n) => ({
  ID: `a${n}`,
  HOSTNAME: `ip-${n}`,
  "PEER URLS": `https://10.0.0.${n}:2380`,
  LEARNER: "false",
}));
const answer = (n: number, more = {}) => ({
  MEMBER: `a${n}`,
  LEADER: "a2",
  "RAFT INDEX": "9000",
  "RAFT APPLIED INDEX": "9000",
  ERRORS: "",
  ...more,
});

test("a table's cells may be empty or hold spaces", () => {
  const text = [
    "NODE       MEMBER   DB SIZE   STORAGE   ERRORS",
    "10.0.0.1   a1       20 MB               etcdserver: no leader",
  ].join("\n");
  expect(parseTable(text)).toEqual([
    { NODE: "10.0.0.1", MEMBER: "a1", "DB SIZE": "20 MB", STORAGE: "", ERRORS: "etcdserver: no leader" },
  ]);
});

test.each([
  [undefined, "does not answer"],
  [answer(3, { ERRORS: "alarm:NOSPACE" }), "reports alarm:NOSPACE"],
  [answer(3, { LEADER: "0000000000000000" }), "has no leader"],
  [answer(3, { "RAFT APPLIED INDEX": "12" }), "is still catching up"],
])("a member whose status is %j %s", (third, fault) => {
  const etcd = etcdState(PLANES, LISTED, [answer(1), answer(2), third]);
  expect(etcdProblems(etcd)).toEqual([`etcd's member cp-03 ${fault}`]);
  expect(etcd.members.map(({ isLeader }) => isLeader)).toEqual([false, true, false]);
});

test("a member of no control plane, and a control plane that is no member, are both problems", () => {
  const listed = [...LISTED.slice(0, 2), { ...LISTED[2]!, "PEER URLS": "https://10.0.0.30:2380" }];
  expect(etcdProblems(etcdState(PLANES, listed, [answer(1), answer(2), undefined]))).toEqual([
    "etcd's member ip-3 does not answer",
    "cp-03 is not a member of etcd",
  ]);
});

const withHealth = (health: boolean[]): EtcdState => ({
  hasQuorum: 2 * health.filter(Boolean).length > health.length,
  outsiders: [],
  members: health.map((isHealthy, at) => ({
    id: `${at}`,
    name: `cp-0${at + 1}`,
    isLeader: false,
    isLearner: false,
    fault: isHealthy ? undefined : "is down",
  })),
});

test("a control plane may restart or leave exactly when a majority runs before and afterwards", () => {
  fc.assert(
    fc.property(fc.array(fc.boolean(), { minLength: 1, maxLength: 7 }), (health) => {
      const [etcd, others] = [withHealth(health), health.slice(1)];
      expect(!quorumRisk(etcd, "cp-01", "restart")).toBe(etcd.hasQuorum && withHealth([false, ...others]).hasQuorum);
      expect(!quorumRisk(etcd, "cp-01", "leave")).toBe(etcd.hasQuorum && withHealth(others).hasQuorum);
    }),
    { seed: 1 },
  );
});

test("a learner has no vote", () => {
  const etcd = withHealth([true, true, true]);
  const members = etcd.members.map((member, at) => ({ ...member, isLearner: at === 2 }));
  expect(quorumRisk({ ...etcd, members }, "cp-01", "restart")).toContain("1 healthy of 2");
});

test.each([
  [[true], 0],
  [[true, true], 0],
  [[true, true, false], 1],
])("--allow-quorum-loss on members of health %j leaves %i risks", (health, risks) => {
  const options = { timeout: 1, drainTimeout: 1 };
  expect(restartRisk(withHealth(health), PLANES[0]!, options)).toHaveLength(1);
  expect(restartRisk(withHealth(health), PLANES[0]!, { ...options, allowQuorumLoss: true })).toHaveLength(risks);
});
