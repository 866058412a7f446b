import type { Values } from "../stand-in/values";
import type { Client } from "./client";

/**
 * Makes each admission webhook fail open unless its Service is among `served`. Nothing answers for a program that the rig
 * does not run, so the load balancer controller's would refuse every later Service.
 */
export function openUnservedWebhooks(api: Client, served: string[]) {
  for (const kind of ["mutating", "validating"]) {
    const path = `/apis/admissionregistration.k8s.io/v1/${kind}webhookconfigurations`;
    api.watch(path, ({ metadata, webhooks: all = [] }) => {
      const webhooks = all
        .filter(
          ({ failurePolicy, clientConfig }: Values) =>
            failurePolicy === "Fail" && !served.includes(clientConfig.service?.name),
        )
        .map(({ name }: Values) => ({ name, failurePolicy: "Ignore" }));
      // The configuration may just have been deleted.
      if (webhooks.length > 0) api.call("PATCH", `${path}/${metadata.name}`, { webhooks }).catch(() => undefined);
    });
  }
}
