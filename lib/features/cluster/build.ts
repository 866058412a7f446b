import { addCustomSynthesis } from "cdktf/lib/synthesize/synthesizer";
import type { Construct } from "constructs";
import type { Claim } from "../../core/claims";
import { InputError } from "../../core/problems";
import { printNewWarnings } from "../../core/warnings";
import type { Sqs } from "../../modules/aws/sqs";
import type { ResolvedEnvironment } from "../../spec/environment";
import { hcl } from "../../terraform/expressions";
import { Pins } from "../../terraform/pins";
import { Preflight, type Blocks } from "../../terraform/preflight";
import { ClusterStack } from "../../terraform/stack";
import { StackFiles } from "../../terraform/stack-files";
import { listEnvironment } from "./listing";

/** The version of the defaults. A cluster keeps its first one, so no new default replaces or restarts its nodes. */
const DEFAULTS_VERSION = 2;

/** The base of every platform's stack. */
export class EnvironmentStack extends ClusterStack {
  protected eventQueues?: Sqs;
  private readonly preflight = new Preflight(this);
  private readonly pins: Pins;

  /** `pinned` holds the platform's variables that cannot change once deployed, with their values as text. */
  protected constructor(
    scope: Construct,
    environment: ResolvedEnvironment,
    pinned: Readonly<Record<string, string>>,
    claims: readonly Claim[] = [],
  ) {
    const { name, backend, file, warnings } = environment;
    super(scope, name, { backend, source: file, claims });
    listEnvironment(environment);
    // An app prints its files' warnings as it loads them, but code can define an environment anywhere.
    if (!file) addCustomSynthesis(this, { onSynthesize: () => printNewWarnings(warnings) });
    // `StackFiles` is added even if the platform writes no files, so that a previous platform's files are removed.
    StackFiles.of(this);
    // The pins have the same Terraform address on every platform, so that a change of platform is detected too.
    const settings = { platform: environment.platform, cluster_name: environment.spec.identity.clusterName, ...pinned };
    // The version is null in the state of a cluster that was deployed before the defaults had versions.
    this.pins = new Pins(this, "pinned", settings, DEFAULTS_VERSION);
  }

  /** The event queues. Reading this is an error if the cluster has none. */
  get sqs(): Sqs {
    if (this.eventQueues) return this.eventQueues;
    throw new InputError([`${this.node.path}: has no event queues; set enable_event_queues = true`]);
  }

  override toTerraform(): ReturnType<ClusterStack["toTerraform"]> {
    const json = super.toTerraform() as { resource: Blocks };
    this.preflight.precede(json.resource);
    return json;
  }

  /** Returns a plan-time expression for whether the cluster was first deployed with this version or a later one. */
  hasDefaults(version: typeof DEFAULTS_VERSION): string {
    return hcl`(coalesce(${this.pins}["platform"].triggers_replace, 1) >= ${version})`;
  }
}
