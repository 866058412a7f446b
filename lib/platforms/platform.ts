import type { Construct } from "constructs";
import type { Shape, VariablesOf } from "../config/types";
import type { Claim } from "../core/claims";
import type { Problem } from "../core/problems";
import type { EnvironmentStack } from "../features/cluster/build";
import type { ClusterSpec } from "../spec/cluster";
import type { ResolvedEnvironment } from "../spec/environment";
import type { Layout } from "../spec/layout";
import type { TalosMachines } from "../spec/machines";
import type { Operation } from "../spec/operation";
import type { Setting } from "../spec/setting";

/** The steps that turn a variables file into a stack, for one value of the `platform` variable. */
export interface Platform<Variables extends Shape = Shape, Spec extends ClusterSpec = ClusterSpec> {
  readonly variables: Variables;
  /** Finds variables that exclude or require each other. The problems' paths refer to the variables file. */
  conflicts(variables: VariablesOf<Variables>): Problem[];
  /** Resolves the variables into a spec. It must not throw, because it also runs on a file that has errors. */
  resolve(variables: Setting<VariablesOf<Variables>>, stackName: string): Spec;
  /** Validates the cluster. The problems' paths refer to the spec. */
  check(spec: Spec): Problem[];
  /** Describes the Talos configs of the nodes and pools. A platform without Talos leaves it out. */
  machines?(spec: Spec): TalosMachines;
  operation(spec: Spec): Operation;
  claims(spec: Spec): Claim[];
  layout(spec: Spec): Layout;
  build(scope: Construct, environment: ResolvedEnvironment<string, VariablesOf<Variables>, Spec>): EnvironmentStack;
}
