import type { Construct } from "constructs";
import type { Shape, VariablesOf } from "../config/types";
import type { EnvironmentStack } from "../features/cluster/build";
import type { ResolvedEnvironment } from "../spec/environment";
import { eks } from "./eks";
import { metal } from "./metal";
import type { Platform } from "./platform";
import { proxmox } from "./proxmox";
import { talosAws } from "./talos-aws";

/** The platforms, keyed by the value of the `platform` variable. */
export const PLATFORMS = { eks, aws: talosAws, proxmox, metal };

export type PlatformName = keyof typeof PLATFORMS;

export const VARIABLE_SHAPES: readonly Shape[] = Object.values(PLATFORMS).map(({ variables }) => variables);

export const DEFAULT_PLATFORM = "aws";

/** One cluster's validated variables and its spec. */
export type Environment<Name extends PlatformName = PlatformName> = {
  [Each in Name]: (typeof PLATFORMS)[Each] extends Platform<infer Variables, infer Spec>
    ? ResolvedEnvironment<Each, VariablesOf<Variables>, Spec>
    : never;
}[Name];

export function platformNamed(name: PlatformName): Platform {
  return PLATFORMS[name] as unknown as Platform;
}

/** Adds the stack for an environment's platform to an app. */
export function createStack(scope: Construct, environment: Environment): EnvironmentStack {
  return platformNamed(environment.platform).build(scope, environment);
}
