import { setTimeout } from "node:timers/promises";
import { badParameter } from "./errors";
import type { ProxmoxHost } from "./host";
import { API_TOKEN } from "./permissions";

/** Proxmox's workers. A request that starts one succeeds, and a failure shows only in the task's exit status. */
export class Tasks {
  private readonly results = new Map<string, Promise<string>>();

  constructor(private readonly host: ProxmoxHost) {}

  /** Gives the task's UPID. */
  fork(node: string, type: string, id: string | number, work: () => unknown) {
    const hex = (number: number) => Math.floor(number).toString(16).toUpperCase().padStart(8, "0");
    const pid = hex(this.results.size + 1);
    const upid = `UPID:${node}:${pid}:${pid}:${hex(Date.now() / 1000)}:${type}:${id}:${API_TOKEN.split("=")[0]}:`;
    const run = async () => {
      await work();
      await this.host.duringTask?.(type, String(id));
      return "OK";
    };
    this.results.set(
      upid,
      run().catch((error) => error.message),
    );
    return upid;
  }

  /** Waits a moment for the task, since the provider sleeps a second whenever it finds one running. */
  async status(upid: string) {
    const exitstatus = await Promise.race([this.result(upid), setTimeout(500, undefined, { ref: false })]);
    return { upid, status: exitstatus ? "stopped" : "running", exitstatus };
  }

  async log(upid: string) {
    const result = await this.result(upid);
    return [{ n: 1, t: result === "OK" ? "TASK OK" : `TASK ERROR: ${result}` }];
  }

  private result(upid: string) {
    return this.results.get(upid) ?? badParameter("upid", "no such task");
  }
}
