import { defineEnvironment } from "../../lib";
import type { TalosConnection } from "../../lib/cli/live/connect";
import { platformNamed } from "../../lib/platforms";

/** The part of a connection that comes from the variables file, for code that calls no API. */
export function connectionTo(variables: object) {
  const { name, spec, platform } = defineEnvironment("test", { ...variables });
  const { machines, operation } = platformNamed(platform);
  return { name, spec, machines: machines!(spec), operation: operation(spec) } as TalosConnection;
}
