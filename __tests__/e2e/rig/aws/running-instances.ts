import { EC2, type Instance } from "@aws-sdk/client-ec2";
import type { Shim } from "./proxy";
import { instances, userDataOf } from "./user-data";

export interface RunningInstance {
  id: string;
  instance: Instance;
  /** Decoded and unzipped. */
  userData: string;
}

const STARTS_OR_STOPS =
  /^(Run|Start|Stop|Terminate|Detach)Instances$|^SetDesiredCapacity$|^(Create|Update|Delete|TerminateInstanceIn)AutoScalingGroup$/;

/** The instances that run in moto, kept current without polling. */
export class RunningInstances {
  readonly all = new Map<string, RunningInstance>();
  /** Each is awaited after a call that may have changed `all`, before that call is answered. */
  readonly listeners: (() => void | Promise<void>)[] = [];
  private refreshed = Promise.resolve();

  constructor(private readonly ec2: EC2) {}

  readonly shim: Shim = async (request, next) => {
    const response = await next(request);
    if (STARTS_OR_STOPS.test(request.action)) {
      const refresh = () => this.refresh();
      await (this.refreshed = this.refreshed.then(refresh, refresh));
    }
    return response;
  };

  private async refresh() {
    const running = await instances(this.ec2, [{ Name: "instance-state-name", Values: ["pending", "running"] }]);
    for (const id of this.all.keys()) if (!running.some(({ InstanceId }) => InstanceId === id)) this.all.delete(id);
    for (const instance of running) {
      const id = instance.InstanceId!;
      const userData = this.all.get(id)?.userData ?? (await userDataOf(this.ec2, instance)).text;
      this.all.set(id, { id, instance, userData });
    }
    for (const listener of this.listeners) await listener();
  }
}
