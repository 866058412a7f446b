import type { BackendSettings } from "../terraform/backend";
import type { ClusterSpec } from "./cluster";
import { origin, Setting } from "./setting";

/** One validated environment. */
export interface ResolvedEnvironment<Platform = string, Variables = unknown, Spec = ClusterSpec> {
  /** The stack's name. */
  readonly name: string;
  /** The variables file. An environment from `defineEnvironment` has none. */
  readonly file?: string;
  readonly platform: Platform;
  /** The variables as parsed, with their defaults. */
  readonly variables: Variables;
  readonly spec: Spec;
  readonly backend: BackendSettings;
  /** The warnings to show the user. Each line begins with the name of the file, or else of the stack. */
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
