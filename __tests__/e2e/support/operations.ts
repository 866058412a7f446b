/** What the tests of the commands that run a cluster share. */
import { mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parse } from "yaml";
import { must, run, until, type Result, type Rig } from "../rig";
import { isReady } from "../rig/kubernetes/client";
import { findProgram } from "../rig/programs";
import type { Values } from "../rig/stand-in/values";
import { CHECKOUT } from "../rig/tools";
import { SMALL_METAL, SMALL_TALOS } from "./clusters";
import { Workload } from "./scaling";

export const OLD = { talos_version: "v1.12.11", kubernetes_version: "1.34.1" };
export const NEW = { talos_version: "v1.13.9", kubernetes_version: "1.35.2" };

/** The pool is at its maximum, so its group cannot grow to make room for a new node. */
export const ON_AWS = {
  ...SMALL_TALOS,
  ...OLD,
  control_plane_count: 3,
  worker_count: 1,
  worker_pools: { general: { instance_types: ["m6i.large"], min_size: 2, max_size: 2 } },
};

export const serverAddress = (name: string) =>
  `192.168.30.${(name.startsWith("cp") ? 30 : 40) + Number(name.slice(3))}`;

export const onMetal = (...names: string[]) => ({
  ...SMALL_METAL,
  ...OLD,
  vip: "192.168.30.30",
  nodes: Object.fromEntries(
    names.map((name) => {
      const address = serverAddress(name);
      const role = name.startsWith("cp") ? "control-plane" : "worker";
      return [
        name,
        {
          role,
          address: `${address}/24`,
          mac_addresses: [`02:00:00:00:${address.slice(-2)}:01`],
          install_disk: "/dev/sda",
        },
      ];
    }),
  ),
});

/** Runs `clusters COMMAND ENV ...`. A command of two words is one string. */
export const clusters = (rig: Rig, command: string, ...args: string[]) =>
  rig.clusters([...command.split(" "), rig.project.name, ...args]);

export async function status(rig: Rig): Promise<Values> {
  const { code, stdout, output } = await clusters(rig, "status", "--json");
  if (!stdout) throw new Error(output);
  const found = JSON.parse(stdout);
  expect(code).toBe(found.ok ? 0 : 2);
  return found;
}

/** Waits for the kubelets and the add-ons to follow a change. */
export async function untilStatus(rig: Rig, holds: (found: Values) => unknown = ({ ok }) => ok) {
  let found: Values = {};
  await until(
    () => `the status: ${JSON.stringify(found)}`,
    async () => holds((found = await status(rig))),
    180,
  );
  return found;
}

export async function addressesOf(rig: Rig): Promise<Record<string, string>> {
  const outputs = await rig.outputs();
  return { ...outputs.control_plane_private_ips, ...outputs.worker_private_ips };
}

/** The addresses of the nodes that got a call, in order. */
export const callsOf = (rig: Rig, ...kinds: string[]) =>
  rig.talos.calls.filter(({ call }) => kinds.includes(call)).map(({ node }) => node);

export const cordoned = (rig: Rig) =>
  rig.kubelets.nodes.filter(({ spec }) => spec.unschedulable).map(({ metadata }) => metadata.name);

/** The marks of ours, and of the autoscaler's, that are on any Node. */
export const marks = (rig: Rig) =>
  rig.kubelets.nodes
    .flatMap(({ metadata }) => Object.keys(metadata.annotations ?? {}))
    .filter((key) => /cdktf-clusters|scale-down/.test(key));

/** Fails if the output has a key or token of the cluster's. */
export async function expectNoSecret(rig: Rig, output: string) {
  const { machine_secrets, kubeconfig, talosconfig } = await rig.outputs();
  const { secrets, trustdinfo, cluster } = parse(machine_secrets);
  const token = secrets.bootstraptoken.split(".")[1];
  const keys = [...`${machine_secrets}${kubeconfig}${talosconfig}`.matchAll(/key(?:-data)?"?: "?([\w+/=]{80,})/g)].map(
    ([, key]) => key!.slice(48, 80),
  );
  expect(keys.length).toBeGreaterThan(5);
  for (const secret of [
    token,
    btoa(token),
    secrets.secretboxencryptionsecret,
    trustdinfo.token,
    cluster.secret,
    ...keys,
  ]) {
    expect(output).not.toContain(secret);
  }
}

/** A Deployment with a disruption budget. `where` has further fields of its pods. */
export async function guardedWorkload(
  rig: Rig,
  name: string,
  replicas: number,
  minAvailable: number,
  where: object = {},
) {
  const workload = await Workload.create(rig, name, 16, where);
  await workload.run(replicas);
  await must(
    rig.kubectl(["create", "poddisruptionbudget", name, `--selector=app=${name}`, `--min-available=${minAvailable}`]),
  );
  return workload;
}

/** Records every moment at which etcd lacks its quorum, or a workload has fewer pods on running machines than its budget. */
export class Watchdog {
  readonly breaches = new Set<string>();
  /** The fewest members of etcd that ran at any moment. */
  fewestMembers = Infinity;
  private readonly budgets = new Map<Workload, number>();

  constructor(private readonly rig: Rig) {
    rig.talos.listeners.push(this.check);
    rig.kubelets.podListeners.add(this.check);
  }

  async guard(name: string, replicas: number, minAvailable: number, where?: object) {
    const workload = await guardedWorkload(this.rig, name, replicas, minAvailable, where);
    this.budgets.set(workload, minAvailable);
    return workload;
  }

  stop() {
    this.rig.talos.listeners.splice(this.rig.talos.listeners.indexOf(this.check), 1);
    this.rig.kubelets.podListeners.delete(this.check);
  }

  private readonly check = () => {
    const { etcd } = this.rig.talos;
    this.fewestMembers = Math.min(this.fewestMembers, etcd!.active.length);
    if (!etcd!.hasQuorum) this.breaches.add("etcd lost its quorum");
    const up = this.rig.talos.configuredNodes().map(({ address }) => address);
    for (const [workload, least] of this.budgets) {
      const serving = workload.pods.filter(
        (pod) => isReady(pod) && !pod.metadata.deletionTimestamp && up.includes(pod.status.hostIP),
      );
      if (serving.length < least) this.breaches.add(`${workload.name} had ${serving.length} of ${least} pods`);
    }
  };
}

/** Puts a program first on the PATH of the rig's commands, and gives what takes it off again. */
export function onPath(rig: Rig, name: string, place: (path: string) => void) {
  const [bin, before] = [mkdtempSync(join(rig.project.dir, "bin-")), rig.env.PATH];
  place(join(bin, name));
  rig.env.PATH = [bin, before ?? process.env.PATH].join(delimiter);
  return () => void (before ? (rig.env.PATH = before) : delete rig.env.PATH);
}

export const useNewerTalosctl = (rig: Rig) =>
  onPath(rig, "talosctl", (path) => symlinkSync(findProgram("talosctl-1.13")!, path));

/** Runs shell commands as a user would in the project's folder. `answers` are typed, and Terraform is told yes. */
export function typeCommands(rig: Rig, commands: string, answers = ""): Promise<Result> {
  const bin = join(rig.project.dir, "typed");
  mkdirSync(bin, { recursive: true });
  const npx = `#!/bin/sh\n[ "$1" = clusters ] || exit 127\nshift\nexec "${process.execPath}" "${join(CHECKOUT, "loader/clusters.js")}" "$@"\n`;
  writeFileSync(join(bin, "npx"), npx, { mode: 0o755 });
  const { shellEnv } = rig;
  const PATH = [bin, shellEnv.PATH ?? process.env.PATH].join(delimiter);
  const env = { ...shellEnv, PATH, STACK: rig.project.name, TF_CLI_ARGS_apply: "-auto-approve" };
  const tf = 'tf() { terraform -chdir="cdktf.out/stacks/$STACK" "$@"; }';
  return must(run("bash", ["-ec", `${tf}\n${commands}`], { cwd: rig.project.dir, env, input: answers }));
}

/** The blocks of shell commands under a heading of the manual. */
export function followManual(heading: string, page = "operations.md") {
  const section = readFileSync(join(CHECKOUT, "docs", page), "utf8")
    .split(/^#+ /m)
    .find((text) => text.startsWith(`${heading}\n`))!;
  return [...section.matchAll(/^ *```sh\n([^]*?)^ *```/gm)].map((match) => match[1]!);
}

/** Makes the edits and runs the deploys that `clusters node replace` has printed. */
export async function finishReplacement(rig: Rig, printed: string, edit: Values = {}) {
  const [replace, guard] = printed.match(/npx clusters synth .*/g)!;
  await rig.edit({ rebuild_nodes: JSON.parse(/rebuild_nodes = (.*)/.exec(printed)![1]!), ...edit });
  await typeCommands(rig, replace);
  await rig.edit({ rebuild_nodes: undefined });
  await typeCommands(rig, guard!);
}
