import type { NodeRole } from "../../../core/nodes";
import type { Config } from "../model/config";
import type { TalosPlatform } from "../schematic";

/** A fault of a merged machine config. Its message names settings, and never quotes a value that could be a secret. */
export interface Finding {
  readonly message: string;
  /** Whether the machine may work all the same. */
  readonly warning?: boolean;
}

/** The facts about a machine that its config is validated against. */
export interface Target {
  readonly role: NodeRole;
  readonly platform: TalosPlatform;
  readonly talosVersion: string;
  readonly kubernetesVersion: string;
}

export type ConfigCheck = (config: Config, target: Target) => Finding[];

export const refuse = (when: unknown, message: string): Finding[] => (when ? [{ message }] : []);

export const warn = (when: unknown, message: string): Finding[] => (when ? [{ message, warning: true }] : []);

export function firstRepeated(values: readonly unknown[]): unknown {
  return values.find((value, index) => values.indexOf(value) !== index);
}
