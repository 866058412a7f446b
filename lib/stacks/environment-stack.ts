import type { Construct } from "constructs";
import type { Environment } from "../config/environment";
import { Pins } from "../terraform/pins";
import { ClusterStack } from "../terraform/stack";
import { StackFiles } from "../terraform/stack-files";

/** The base of every platform's stack. */
export class EnvironmentStack extends ClusterStack {
  /** `pinned` has the platform's variables that cannot change once deployed, with their values as text. */
  protected constructor(scope: Construct, environment: Environment, pinned: Readonly<Record<string, string>>) {
    super(scope, environment.name, { backend: environment.backend });
    // Also on a platform that writes no files, so that those of an earlier one are cleared.
    StackFiles.of(this);
    // One address on every platform, so that a change of platform is caught too.
    new Pins(this, "pinned", {
      platform: environment.platform,
      cluster_name: environment.variables.cluster_name,
      ...pinned,
    });
  }
}
