import { SMALLEST_NODE, type NodeRole } from "../../../core/nodes";
import type { Rule } from "../../../core/problems";

// These rules check only what an instance type's name guarantees. EC2 is asked for the rest at plan time.

export type Architecture = "amd64" | "arm64";

const TYPE_NAME = /^[a-z][a-z0-9-]*\d[a-z0-9-]*\.(nano|micro|small|medium|large|\d*xlarge|metal(-\d+xl)?)$/;

function familyAndSize(type: string): [string, string] {
  const [family = "", size = ""] = type.split(".");
  return [family, size];
}

/** Infers a type's architecture. Graviton and NVIDIA Grace families have a `g` after the generation, as in m7g. */
export function architectureOf(type: string): Architecture {
  return /^(a1\.|[a-z]+\d+g|[a-z0-9]+-gb)/.test(type) ? "arm64" : "amd64";
}

/** Returns EC2's name for an architecture. */
export function ec2Architecture(architecture: Architecture): string {
  return architecture === "amd64" ? "x86_64" : "arm64";
}

export const instanceTypeRule: Rule<string> = (type) =>
  TYPE_NAME.test(type) ? undefined : "not an EC2 instance type; write one such as t3.large or m7g.2xlarge";

export function talosInstanceTypeRule(role: NodeRole): Rule<string> {
  const { cores, memoryMiB } = SMALLEST_NODE[role];
  return (type) => {
    if (instanceTypeRule(type)) return instanceTypeRule(type);
    const [family, size] = familyAndSize(type);
    if (/^(t1|t2|mac)/.test(family)) return `Talos does not run on ${family} instances; use a family such as t3 or m6i`;
    // Outside the burstable families, the `medium` size has one vCPU.
    const tooSmallForEtcd = size === "micro" || (size === "medium" && !/^t\d/.test(family));
    return size === "nano" || (role === "control-plane" && tooSmallForEtcd)
      ? `too small: a ${role} node needs ${cores} vCPU and ${memoryMiB / 1024} GiB; use t3.medium or larger`
      : undefined;
  };
}

/** Returns a family's class: compute (c), general (m) or memory (r), which have 2, 4 and 8 GiB per vCPU. */
function memoryClass(family: string): string | undefined {
  return /^([cmr])\d/.exec(family)?.[1];
}

function certainDifference(a: string, b: string): string | undefined {
  if (architectureOf(a) !== architectureOf(b)) return "architecture";
  const [[familyA, sizeA], [familyB, sizeB]] = [familyAndSize(a), familyAndSize(b)];
  if (sizeA.startsWith("metal") || sizeB.startsWith("metal")) return undefined;
  if (sizeA !== sizeB) return "size";
  const [classA, classB] = [memoryClass(familyA), memoryClass(familyB)];
  return classA && classB && classA !== classB ? "memory" : undefined;
}

/** Requires similar instance types, because Cluster Autoscaler models every node on a group's first type. */
export const alikeTypesRule: Rule<readonly string[]> = (types) => {
  for (const [index, a] of types.entries()) {
    for (const b of types.slice(index + 1)) {
      const difference = certainDifference(a, b);
      if (difference) {
        return `${a} and ${b} differ in ${difference}, but the autoscaler takes all of a pool's nodes to be alike; give each its own pool`;
      }
    }
  }
  return undefined;
};
