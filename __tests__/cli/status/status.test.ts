import { X509Certificate } from "node:crypto";
import { rootCertificates } from "node:tls";
import { poolProblems } from "../../../lib/cli/live/state";
import { lastBackupOf } from "../../../lib/cli/status/backup";
import { statusOf } from "../../../lib/cli/status/status";
import { age } from "../../../lib/cli/status/text";
import { clusters } from "../../support/cli";
import { connectionTo } from "../../support/connection";
import { EKS } from "../../support/eks";
import { folderWith } from "../../support/folders";
import { AWS } from "../../support/variables";

const [ONE, TWO] = ["2027-01-01T01:00:00Z", "2027-01-01T02:00:00Z"];

test.each([
  [{}, {}, {}],
  [{}, { lastScheduleTime: ONE, lastSuccessfulTime: ONE }, { time: ONE }],
  [{}, { lastScheduleTime: TWO, lastSuccessfulTime: ONE, active: [{}] }, { time: ONE }],
  [
    {},
    { lastScheduleTime: TWO, lastSuccessfulTime: ONE },
    { time: ONE, problem: expect.stringContaining(`${TWO} failed`) },
  ],
  [{}, { lastScheduleTime: ONE }, { problem: expect.stringContaining("failed") }],
  [{ suspend: true }, {}, { problem: "the backup job is suspended" }],
])("a backup job with %j and %j", (spec, status, backup) =>
  expect(lastBackupOf({ spec, status } as never)).toEqual(backup),
);

test.each([
  [-5, "0 minutes ago"],
  [119, "119 minutes ago"],
  [150, "2 hours ago"],
  [5000, "3 days ago"],
])("an age of %i minutes reads as %s", (minutes, text) =>
  expect(age(ONE, Date.parse(ONE) + minutes * 60_000)).toBe(text),
);

test.each([
  ["upgrade it", EKS, "EKS runs the control plane and etcd"],
  [
    "etcd backup it",
    { ...AWS, talos_management: "omni", allowed_admin_cidrs: undefined, omni_endpoint: "https://omni.example.com" },
    "Omni upgrades",
  ],
  ["status it", { ...AWS, talos_management: "manual" }, "talhelper holds this cluster's secrets"],
  [
    "node reboot it cp-01",
    AWS,
    "run this from the project's folder: npx clusters synth it && terraform -chdir=cdktf.out/stacks/it init",
  ],
  ["upgrade it", { ...AWS, talos_version: "v1.14.1" }, "Talos 1.14 is not supported yet"],
  ["upgrade it", { ...AWS, kubernetes_version: "1.37.0" }, "Kubernetes 1.37 is not supported yet"],
])("%s is refused before it runs any program: %#", async (command, variables, message) => {
  const dir = folderWith({ "it.tfvars.json": JSON.stringify(variables) });
  const { code, stdout, stderr } = await clusters(dir, ...command.split(" "), "--envs", ".");
  expect([code, stdout, stderr]).toEqual([1, "", expect.stringContaining(message)]);
});

test.each([
  [31, 0],
  [29, 2],
  [-1, 2],
])("credentials with %i days left are %i problems", (days, count) => {
  const certificate = btoa(rootCertificates[0]!);
  const credentials = {
    kubeconfig: JSON.stringify({ users: [{ user: { "client-certificate-data": certificate } }] }),
    talosconfig: JSON.stringify({ context: "test", contexts: { test: { crt: certificate } } }),
  };
  const state = { kubernetes: { value: { version: "1.34.1", nodes: [], unreadyAddons: [] } }, nodes: [], pools: [] };
  const now = Date.parse(new X509Certificate(rootCertificates[0]!).validTo) - days * 86_400_000;
  const { problems } = statusOf({ ...connectionTo(AWS), credentials }, state, undefined, now);
  expect(problems).toEqual(
    Array(count).fill(expect.stringMatching(/config is valid only until .*; a deploy renews it/)),
  );
});

test.each([
  [9, undefined, []],
  [11, undefined, [expect.stringContaining("i-1 of the pool general has not joined")]],
  [11, "refused", []],
])("an instance without a Node after %i minutes, with the API's error %s", (minutes, error, problems) => {
  const nodes = [{ name: "i-1", unjoinedSince: new Date(Date.now() - minutes * 60_000).toISOString() }];
  expect(poolProblems({ kubernetes: { error }, pools: [{ name: "general", nodes }] } as never)).toEqual(problems);
});
