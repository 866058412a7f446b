import type { Construct } from "constructs";
import type { Environment } from "../config/environment";
import { hcl } from "../terraform/expressions";
import { Pins } from "../terraform/pins";
import { Preflight, type Blocks } from "../terraform/preflight";
import { ClusterStack } from "../terraform/stack";
import { StackFiles } from "../terraform/stack-files";

/** A better default that would replace or restart running nodes applies only to clusters first deployed with it. */
const DEFAULTS_VERSION = 2;

/** The base of every platform's stack. */
export class EnvironmentStack extends ClusterStack {
  private readonly preflight = new Preflight(this);
  private readonly pins: Pins;

  /** `pinned` has the platform's variables that cannot change once deployed, with their values as text. */
  protected constructor(scope: Construct, environment: Environment, pinned: Readonly<Record<string, string>>) {
    super(scope, environment.name, { backend: environment.backend });
    // Also on a platform that writes no files, so that those of an earlier one are cleared.
    StackFiles.of(this);
    // One address on every platform, so that a change of platform is caught too.
    this.pins = new Pins(this, "pinned", {
      platform: environment.platform,
      cluster_name: environment.variables.cluster_name,
      ...pinned,
    });
    // State keeps the value from a resource's creation, and null for a cluster from before there were versions.
    this.pins.addOverride("triggers_replace", DEFAULTS_VERSION);
    this.pins.addOverride("lifecycle.ignore_changes", ["input", "triggers_replace"]);
  }

  override toTerraform(): ReturnType<ClusterStack["toTerraform"]> {
    const json = super.toTerraform() as { resource: Blocks };
    this.preflight.precede(json.resource);
    return json;
  }

  /** An expression, known while planning, for whether the cluster was first deployed with these defaults or later ones. */
  hasDefaults(version: typeof DEFAULTS_VERSION): string {
    return hcl`(coalesce(${this.pins}["platform"].triggers_replace, 1) >= ${version})`;
  }
}
