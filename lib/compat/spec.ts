import { parseEach } from "../config/parse";
import { platformNamed, type PlatformName } from "../platforms";
import type { TalosAwsSpec } from "../platforms/talos-aws/resolve";
import { Setting } from "../spec/setting";

function platformFor(variables: object): PlatformName {
  if ("system_nodes" in variables) return "eks";
  if ("proxmox_endpoint" in variables) return "proxmox";
  return "gateway" in variables ? "metal" : "aws";
}

/** The deprecated helpers take variables, and perhaps only some of them. This resolves the spec that today's code needs. */
export function specFrom<Spec = TalosAwsSpec>(variables: object, name = platformFor(variables)): Spec {
  const platform = platformNamed(name);
  const defaults = parseEach(platform.variables, {}).values;
  return platform.resolve(new Setting({ ...defaults, ...variables }), "") as Spec;
}
