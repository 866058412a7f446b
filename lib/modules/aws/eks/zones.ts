import { Token } from "cdktf";
import type { Construct } from "constructs";
import { hcl } from "../../../terraform/expressions";
import { condition } from "../../../terraform/meta-arguments";
import { Remembered } from "../../../terraform/pins";
import { Preflight } from "../../../terraform/preflight";

export interface KeptZones {
  readonly resource: Remembered;
  readonly zones: string[];
  readonly subnetIds: string[];
}

/** Keeps the zones that `subject` was created with. Adding a zone replaces nothing, and removing a kept one fails. */
export function keepZones(
  scope: Construct,
  subject: string,
  subnetIds: Readonly<Record<string, string>>,
  advice: string,
): KeptZones {
  const listed = Object.keys(subnetIds);
  const dropped = hcl`setsubtract(self.input, ${listed})`;
  const resource = new Remembered(scope, "zones", listed, [
    condition(
      hcl`length(${dropped}) == 0`,
      `${subject} is in ${hcl`join(", ", ${dropped})`}, which is no longer listed. ${advice}`,
    ),
  ]);
  Preflight.add(resource);
  return {
    resource,
    zones: Token.asList(hcl`${resource}.input`),
    subnetIds: Token.asList(hcl`[for zone, id in ${subnetIds} : id if contains(${resource}.input, zone)]`),
  };
}
