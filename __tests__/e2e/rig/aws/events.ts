import type { Moto } from "./moto";

/** Publishes an event as an AWS service would. It reaches a queue only through the stack's own rules. */
export function putEvent(moto: Moto, Source: string, DetailType: string, detail: object) {
  const Entries = [{ Source, DetailType, Detail: JSON.stringify(detail) }];
  return moto.callJson("events", "AWSEvents.PutEvents", { Entries });
}
