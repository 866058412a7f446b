import { ElasticLoadBalancingV2 } from "@aws-sdk/client-elastic-load-balancing-v2";
import type { Moto } from "../aws/moto";
import type { Forward } from "./cluster";

const CHANGES = /^(Create|Modify|Delete)Listener$|^(Register|Deregister)Targets$|^DeleteLoadBalancer$/;

/** Something may be deleted between two of our calls. Its deletion brings another reading. */
const unlessGone = <T>(pending: Promise<T>) =>
  pending.catch((error) => (/NotFound/.test(error.name) ? undefined : Promise.reject(error)));

async function readForwards(elb: ElasticLoadBalancingV2) {
  const forwards: Forward[] = [];
  for (const { LoadBalancerArn, DNSName } of (await elb.describeLoadBalancers({})).LoadBalancers ?? []) {
    const found = await unlessGone(elb.describeListeners({ LoadBalancerArn }));
    for (const { Port, DefaultActions: [action] = [] } of found?.Listeners ?? []) {
      const TargetGroupArn = action?.TargetGroupArn ?? action?.ForwardConfig?.TargetGroups?.[0]?.TargetGroupArn;
      const health = TargetGroupArn ? await unlessGone(elb.describeTargetHealth({ TargetGroupArn })) : undefined;
      const targets = (health?.TargetHealthDescriptions ?? []).map(({ Target }) => ({
        id: Target!.Id!,
        port: Target!.Port!,
      }));
      forwards.push({ host: DNSName!, port: Port!, targets });
    }
  }
  return forwards;
}

/** Reports every listener in moto after each call that may have changed one, before that call is answered. */
export function followLoadBalancers(moto: Moto, report: (forwards: Forward[]) => Promise<void>) {
  const elb = new ElasticLoadBalancingV2(moto.config);
  const refresh = async () => report(await readForwards(elb));
  let refreshed = Promise.resolve();
  moto.shims.push(async (request, next) => {
    const response = await next(request);
    if (CHANGES.test(request.action)) await (refreshed = refreshed.then(refresh, refresh));
    return response;
  });
}
