import type { Construct } from "constructs";
import type { Shape, VariablesOf } from "../config/types";
import type { EnvironmentStack } from "../features/cluster/build";
import type { ResolvedEnvironment } from "../spec/environment";
import { eks } from "./eks";
import type { EksStack } from "./eks/build";
import { metal } from "./metal";
import type { MetalStack } from "./metal/build";
import type { Platform } from "./platform";
import { proxmox } from "./proxmox";
import type { ProxmoxStack } from "./proxmox/build";
import { talosAws } from "./talos-aws";
import type { TalosAwsBase } from "./talos-aws/build/base";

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

/** The stack of each platform. On AWS, `talos_management` decides between three. */
export interface Stacks {
  readonly aws: TalosAwsBase;
  readonly eks: EksStack;
  readonly metal: MetalStack;
  readonly proxmox: ProxmoxStack;
}

/** Adds the stack for an environment's platform to an app. */
export function createStack<Name extends PlatformName>(
  scope: Construct,
  environment: Environment & { readonly platform: Name },
): PlatformName extends Name ? EnvironmentStack : Stacks[Name];
export function createStack(scope: Construct, environment: Environment): EnvironmentStack {
  return platformNamed(environment.platform).build(scope, environment);
}
