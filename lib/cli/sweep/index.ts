import { setTimeout as sleep } from "node:timers/promises";
import { compareNames } from "../../core/collections";
import { InputError } from "../../core/problems";
import { connect, explained, isAwsError, isNotFound, type Aws, type Target } from "../aws";
import { findBuckets } from "./buckets";
import { checkAccount, keeperFor } from "./cluster";
import { instances, launchTemplates, networkInterfaces, volumes } from "./compute";
import { Obstacle, type Kind, type Leftover } from "./leftover";
import { liveCluster } from "./live-cluster";
import { classicLoadBalancers, loadBalancers, targetGroups } from "./load-balancers";
import { purposeOf } from "./ownership";
import { securityGroups } from "./security-groups";

export interface SweepSettings {
  /** Whether to delete the leftovers. @default false: only list */
  readonly delete?: boolean;
  /** The buckets of backups to delete too. @default none */
  readonly buckets?: readonly string[];
  /** The time to wait for the deletion of each kind of resource. */
  readonly timeoutSeconds: number;
  readonly print: (line: string) => void;
}

/** The kinds of resource in order of deletion. No kind is used by a kind that comes after it. */
const KINDS = [
  loadBalancers,
  classicLoadBalancers,
  instances,
  launchTemplates,
  targetGroups,
  networkInterfaces,
  securityGroups,
  volumes,
];

/** The errors that AWS returns until a deleted load balancer has released its target groups and network interfaces. */
const STILL_IN_USE = /^(DependencyViolation|ResourceInUse(Exception)?|InvalidNetworkInterface\.InUse)$/;

const DESTROY_IT = "destroy that cluster first, whichever file it came from";

const LONGEST_PAUSE_SECONDS = 15;

function describe({ noun }: Kind, { name, tags }: Leftover): string {
  const purpose = purposeOf(tags);
  return `${noun} ${name}${purpose ? ` (${purpose})` : ""}`.replace(/\p{C}/gu, " ");
}

/** Tries once to delete a leftover. `wait` says why it is not gone yet, and `fault` why it cannot be deleted. */
async function attempt({ remove }: Leftover): Promise<{ wait?: string; fault?: string }> {
  try {
    return (await remove?.()) ? {} : { wait: "it is still shutting down" };
  } catch (error) {
    if (error instanceof Obstacle) return { fault: error.message };
    if (!isAwsError(error)) throw error;
    if (isNotFound(error)) return {};
    return STILL_IN_USE.test(error.name) ? { wait: error.message } : { fault: error.message };
  }
}

/** Deletes the leftovers of one kind and waits for them together. Returns an error line for each that remains. */
async function removeAll(kind: Kind, all: Leftover[], { timeoutSeconds, print }: SweepSettings): Promise<string[]> {
  const deadline = Date.now() + timeoutSeconds * 1000;
  const faults: string[] = [];
  let pending = all;
  for (let pause = 1; pending.length > 0; pause = Math.min(pause * 2, LONGEST_PAUSE_SECONDS)) {
    const isLastRound = Date.now() >= deadline;
    const waiting: Leftover[] = [];
    for (const leftover of pending) {
      const { wait, fault = isLastRound ? wait : undefined } = await attempt(leftover);
      if (fault !== undefined) faults.push(`${describe(kind, leftover)}: ${fault}`);
      else if (wait !== undefined) waiting.push(leftover);
      else print(`Deleted ${describe(kind, leftover)}`);
    }
    pending = waiting;
    if (pending[0]) {
      print(`Waiting for ${describe(kind, pending[0])}${pending[1] ? ` and ${pending.length - 1} more` : ""}`);
      await sleep(Math.min(pause * 1000, Math.max(deadline - Date.now(), 0)));
    }
  }
  return faults;
}

async function sweepWith(aws: Aws, target: Target, settings: SweepSettings): Promise<void> {
  const { clusterName, region } = target;
  const { print } = settings;
  await checkAccount(aws, target);
  const alive = await liveCluster(aws, clusterName);
  if (alive && settings.delete) throw new InputError([`${alive}, so nothing was deleted; ${DESTROY_IT}`]);
  const buckets = await findBuckets(aws, target, settings.buckets ?? [], print);
  const whyKept = await keeperFor(aws, target);
  print(`Made by Kubernetes for ${clusterName} in ${region}:`);
  const faults: string[] = [];
  let count = 0;
  // Each kind is looked up just before its deletion, because terminating instances can leave network interfaces.
  for (const kind of [...KINDS, buckets]) {
    const found = (await kind.find(aws, clusterName)).sort((a, b) => compareNames(a.name, b.name));
    for (const leftover of found) {
      const reason = whyKept(leftover);
      if (reason) print(`Keeping ${describe(kind, leftover)}: ${reason}`);
      else if (!settings.delete) print(`Found ${describe(kind, leftover)}`);
    }
    const doomed = found.filter((leftover) => !whyKept(leftover));
    count += doomed.length;
    if (!settings.delete || doomed.length === 0) continue;
    // The check is repeated, because the waits are long enough for someone to deploy the cluster again.
    const revived = await liveCluster(aws, clusterName);
    if (revived) throw new InputError([...faults, `${revived}, so the sweep stopped; ${DESTROY_IT}`]);
    // After a failed deletion, a resource that is in use will probably stay in use, so the sweep does not wait.
    faults.push(...(await removeAll(kind, doomed, faults.length > 0 ? { ...settings, timeoutSeconds: 0 } : settings)));
  }
  if (faults.length > 0)
    throw new InputError([...faults, `${faults.length} of ${count} left; run this again once they can go`]);
  if (count === 0) print("Nothing to delete.");
  else if (settings.delete) print(`${count} deleted.`);
  else print(`${count} to delete. ${alive ? `But ${alive}: destroy the stack, then add` : "Add"} --delete.`);
}

/** Lists or deletes what Kubernetes created in AWS. A refusal or a failed deletion throws an `InputError`. */
export async function sweep(target: Target, settings: SweepSettings): Promise<void> {
  const aws = connect(target);
  try {
    await sweepWith(aws, target, settings);
  } catch (error) {
    throw explained(error, target);
  } finally {
    for (const client of Object.values(aws)) client.destroy();
  }
}
