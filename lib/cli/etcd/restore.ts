import { closeSync, openSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../../core/problems";
import { shellWord } from "../../core/shell";
import type { WaitOptions } from "../arguments";
import { isSystemError } from "../errors";
import { BackupBucket } from "../live/backups";
import { attempt, persistently, report, waitUntil } from "../live/calls";
import { connectToTalos, type DeployedNode, type TalosConnection } from "../live/connect";
import { authorityOf } from "../live/credentials";
import { etcdProblems, readEtcd } from "../live/etcd";
import { datedFile } from "../live/private-files";
import { ask, runSteps, showSteps, type Step } from "../live/steps";
import { runProgram } from "../programs";
import { inspectSnapshot, validateSnapshot, type SnapshotFacts } from "./snapshot-file";

export interface RestoreOptions extends WaitOptions {
  readonly from?: string;
  readonly identity?: string;
  readonly skipHashCheck?: boolean;
  readonly confirm?: string;
}

const DATABASE = "/var/lib/etcd/member/snap/db";

/** Kubernetes is asked too, because this machine may only be unable to reach the Talos API. */
async function refuseQuorum(cluster: TalosConnection): Promise<void> {
  const [etcd, api] = await Promise.all([
    readEtcd(cluster),
    attempt(cluster.kubernetes.call(["get", "--raw", "/readyz/etcd"])),
  ]);
  if (!etcd.hasQuorum && api.error) return;
  throw new InputError([
    `${cluster.name}: etcd has a quorum, so nothing was restored; for a dead control plane, use clusters node replace`,
  ]);
}

/** Fetches, decrypts and validates the snapshot. Returns its local file, and what to call it. */
async function prepareSnapshot(
  cluster: TalosConnection,
  options: RestoreOptions,
): Promise<{ file: string; source: string }> {
  const source = options.from ?? (await new BackupBucket(cluster).latest()).url;
  let file = source.startsWith("s3://") ? join(cluster.scratch, "download") : resolve(source);
  if (source.startsWith("s3://")) await new BackupBucket(cluster).download(source, file);
  const inspect = (): Promise<SnapshotFacts> =>
    inspectSnapshot(file, authorityOf(cluster.credentials)).catch((error: unknown) => {
      throw isSystemError(error) ? new InputError([`${source}: cannot be read (${error.code})`]) : error;
    });
  let facts = await inspect();
  if (facts.kind === "encrypted" && options.identity) {
    const plain = join(cluster.scratch, "snapshot");
    const args = ["--decrypt", "--identity", resolve(options.identity), "--output", plain, file];
    const { ok, stderr } = await runProgram({ command: "age", install: "age" }, args);
    if (!ok)
      throw new InputError([`${source}: cannot be decrypted with ${options.identity} (${stderr.split("\n")[0]})`]);
    file = plain;
    facts = await inspect();
  }
  validateSnapshot(source, facts, options.skipHashCheck);
  return { file, source };
}

/** Copies a control plane's database, which is newer than any backup. Returns false if it has none. */
async function keepDatabase(
  cluster: TalosConnection,
  { name, address }: DeployedNode,
  seconds: number,
): Promise<boolean> {
  const file = datedFile(cluster.name, name, "db");
  const output = openSync(`${file}.part`, "w", 0o600);
  const { error } = await attempt(cluster.talos.call(address, ["read", DATABASE], { output, seconds })).finally(() =>
    closeSync(output),
  );
  if (!error) {
    renameSync(`${file}.part`, file);
    report(`saved ${file}`);
    return true;
  }
  rmSync(`${file}.part`);
  if (error.includes("no such file or directory")) return false;
  throw new InputError([error]);
}

function eraseStep(cluster: TalosConnection, node: DeployedNode, { timeout }: WaitOptions): Step {
  const { name, address } = node;
  return {
    title: `Keep a copy of etcd's database on ${name}, then erase its EPHEMERAL partition and reboot it`,
    async run(leave) {
      if (await keepDatabase(cluster, node, timeout)) {
        leave(`${name} may have been erased. Its database is saved.`);
        await cluster.talos.call(address, [
          "reset",
          "--graceful=false",
          "--reboot",
          "--system-labels-to-wipe=EPHEMERAL",
          "--wait=false",
        ]);
      }
      await waitUntil(async () => {
        const { value = "" } = await attempt(cluster.talos.call(address, ["service", "etcd"]));
        return /^STATE\s+Preparing$/m.test(value) ? [] : [`${name} is not yet waiting for a new etcd`];
      }, timeout);
    },
  };
}

function recoverStep(
  cluster: TalosConnection,
  survivors: readonly DeployedNode[],
  file: string,
  options: RestoreOptions,
): Step {
  const { name, address } = survivors[0] as DeployedNode;
  return {
    title: `Start etcd from the snapshot on ${name}, and wait for Kubernetes`,
    async run(leave) {
      leave("etcd is erased on the control planes that answer, and their databases are saved.");
      const args = [
        "bootstrap",
        `--recover-from=${file}`,
        ...(options.skipHashCheck ? ["--recover-skip-hash-check"] : []),
      ];
      await cluster.talos.call(address, args, { seconds: options.timeout });
      leave(`${name} has taken the snapshot; watch it with clusters status.`);
      await waitUntil(async () => {
        const problems = etcdProblems(await readEtcd({ ...cluster, controlPlanes: survivors }));
        if (problems.length === 0) await cluster.kubernetes.call(["get", "--raw", "/readyz"]);
        return problems;
      }, options.timeout);
    },
  };
}

export async function runRestore(env: string, options: RestoreOptions): Promise<void> {
  const cluster = await connectToTalos(env, options);
  const { name, controlPlanes, spec } = cluster;
  await refuseQuorum(cluster);
  const answers = await Promise.all(
    controlPlanes.map(({ address }) => attempt(persistently(() => cluster.talos.version(address), 3))),
  );
  const survivors = controlPlanes.filter((_, at) => !answers[at]?.error);
  const dead = controlPlanes.filter((node) => !survivors.includes(node)).map((node) => node.name);
  if (survivors.length === 0) {
    throw new InputError([
      answers[0]?.error ?? "",
      `${name}: no control plane answers; start one, or rebuild them as docs/state-and-recovery.md shows`,
    ]);
  }
  const { file, source } = await prepareSnapshot(cluster, options);
  const steps = [
    ...survivors.map((node) => eraseStep(cluster, node, options)),
    recoverStep(cluster, survivors, file, options),
  ];
  showSteps(`To restore ${name} from ${source}, which undoes every later change in Kubernetes:`, steps);
  if (dead.length > 0) {
    console.log(
      `No answer from ${dead.join(", ")}. If that can be repaired, repair it instead. Otherwise keep them off, or they would form a second cluster.`,
    );
  }
  const { clusterName } = spec.identity;
  if ((options.confirm ?? (await ask(`Type the cluster's name, ${clusterName}, to go on:`))) !== clusterName) {
    throw new InputError([`that is not the cluster's name, ${clusterName}; nothing was changed`]);
  }
  // A control plane may have come back while the snapshot was fetched or the question was open.
  await refuseQuorum(cluster);
  await runSteps(steps);
  console.log(`${name} is restored.`);
  for (const node of dead) console.log(`Next, replace ${node}: npx clusters node replace ${shellWord(name)} ${node}`);
}
