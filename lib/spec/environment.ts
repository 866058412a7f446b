import type { BackendSettings } from "../terraform/backend";
import type { ClusterSpec } from "./cluster";
import { origin, Setting } from "./setting";

/** One validated variables file. */
export interface ResolvedEnvironment<Platform = string, Variables = unknown, Spec = ClusterSpec> {
  /** The stack's name. */
  readonly name: string;
  readonly platform: Platform;
  /** The variables as parsed, with their defaults. */
  readonly variables: Variables;
  readonly spec: Spec;
  readonly backend: BackendSettings;
  /** The warnings to show the user. Each line begins with the file's name. */
  readonly warnings: readonly string[];
}

export type Resolver<Variables, Spec> = (variables: Setting<Variables>, stackName: string) => Spec;

/** Resolves the spec again if it is stale, as when a program has copied the environment with other variables. */
export function withCurrentSpec<Platform, Variables, Spec>(
  environment: ResolvedEnvironment<Platform, Variables, Spec>,
  resolve: Resolver<Variables, Spec>,
): ResolvedEnvironment<Platform, Variables, Spec> {
  const { name, variables, spec } = environment;
  return origin(spec)?.value === variables
    ? environment
    : { ...environment, spec: resolve(new Setting(variables), name) };
}

/** A name or resource outside Terraform's state that only one environment may use. */
export interface Claim {
  /** The variable to change when two environments collide. */
  readonly variable: string;
  /** A description that is equal exactly when two environments collide, as in `the queue demo-events in eu-west-1`. */
  readonly what: string;
  /** The claim's scope, such as an AWS account. Claims that have different values for one key do not collide. */
  readonly within?: Readonly<Record<string, string | undefined>>;
}
