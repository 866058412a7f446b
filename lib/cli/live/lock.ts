import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../core/problems";
import { attempt, persistently } from "./calls";
import type { Kubernetes, KubernetesResource } from "./kubernetes";

const [NAMESPACE, NAME] = ["kube-system", "cdktf-clusters"];
const RENEW_SECONDS = 5;
const LEASE_SECONDS = 30;

type Lease = KubernetesResource<{ readonly holderIdentity?: string }>;

const microTime = (): string => new Date().toISOString().replace("Z", "000Z");

/**
 * A Lease that keeps two commands from changing a cluster at once. It counts as abandoned once another command has
 * watched it go unrenewed for its whole duration, so the clocks of two machines need not agree.
 */
export class Lock {
  private readonly holder: string;
  private renewing?: NodeJS.Timeout;

  constructor(
    private readonly kubernetes: Kubernetes,
    command: string,
  ) {
    this.holder = `clusters ${command} on ${hostname()} (${randomUUID().slice(0, 8)})`;
  }

  /** Takes the lock. Returns whether an earlier command was killed while it held it. */
  async acquire(): Promise<boolean> {
    const { value: found, error: outage } = await attempt(persistently(() => this.read(), 2));
    if (outage) throw new InputError([outage, "no node can be drained while Kubernetes is down; see clusters status"]);
    const wasHeld = Boolean(found?.spec.holderIdentity);
    if (found && wasHeld) await this.watchExpire(found);
    const lease = {
      apiVersion: "coordination.k8s.io/v1",
      kind: "Lease",
      metadata: { name: NAME, namespace: NAMESPACE, resourceVersion: found?.metadata.resourceVersion },
      spec: { holderIdentity: this.holder, leaseDurationSeconds: LEASE_SECONDS, renewTime: microTime() },
    };
    // Of two commands that get here together, the API server refuses the second.
    const args = [found ? "replace" : "create", "--validate=false", "--filename=-"];
    const { error } = await attempt(this.kubernetes.call(args, { input: JSON.stringify(lease) }));
    if (error) {
      const current = await this.read();
      if (current?.spec.holderIdentity !== this.holder)
        throw current?.spec.holderIdentity ? this.busy(current) : new InputError([error]);
    }
    this.renewing = setInterval(
      () => void attempt(this.update("renewTime", microTime())),
      RENEW_SECONDS * 1000,
    ).unref();
    return wasHeld;
  }

  /** Throws if another command has taken the lock, as it may while this one is suspended or cut off. */
  async confirm(): Promise<void> {
    const lease = await persistently(() => this.read());
    if (lease?.spec.holderIdentity === this.holder) return;
    throw new InputError([`this command has lost its lock to ${lease?.spec.holderIdentity || "another"}`]);
  }

  /** Frees the lock if the API answers. Otherwise it expires. */
  async release(): Promise<void> {
    clearInterval(this.renewing);
    await attempt(this.update("holderIdentity", ""));
  }

  private read(): Promise<Lease | undefined> {
    return this.kubernetes.find<Lease>("lease", NAMESPACE, NAME);
  }

  private update(field: string, value: string): Promise<string> {
    const patch = JSON.stringify([
      { op: "test", path: "/spec/holderIdentity", value: this.holder },
      { op: "replace", path: `/spec/${field}`, value },
    ]);
    return this.kubernetes.call(["patch", "lease", NAME, "--namespace", NAMESPACE, "--type=json", "--patch", patch]);
  }

  private async watchExpire(lease: Lease): Promise<void> {
    console.log(
      `${lease.spec.holderIdentity} holds the lock. Checking for ${LEASE_SECONDS} seconds whether it still runs.`,
    );
    for (let waited = 0; waited < LEASE_SECONDS; waited += RENEW_SECONDS) {
      await sleep(RENEW_SECONDS * 1000);
      const current = await persistently(() => this.read());
      if (current?.metadata.resourceVersion !== lease.metadata.resourceVersion) throw this.busy(lease);
    }
  }

  private busy({ spec }: Lease): InputError {
    return new InputError([`${spec.holderIdentity} is changing this cluster; wait for it to end. Nothing was changed`]);
  }
}

/** Runs `action` while it holds the cluster's lock. `wasAbandoned` tells it that the last holder was killed. */
export async function withLock(
  kubernetes: Kubernetes,
  command: string,
  action: (lock: Lock, wasAbandoned: boolean) => Promise<void>,
): Promise<void> {
  const lock = new Lock(kubernetes, command);
  const wasAbandoned = await lock.acquire();
  try {
    await action(lock, wasAbandoned);
  } finally {
    await lock.release();
  }
}
