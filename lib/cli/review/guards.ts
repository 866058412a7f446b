import { sortedUnique } from "../../core/collections";
import { UNGUARDED } from "../../terraform/protection";
import { code } from "../markdown";
import type { Finding } from "./findings";
import { poolsIn } from "./pools";
import { isDiskOwner } from "./proxmox";
import type { Resource } from "./resource";

/** Returns whether a resource is a guard: a `terraform_data` keyed by the name of what it protects, with no data. */
export function isGuard({ type, key, facts }: Resource): boolean {
  return type === "terraform_data" && key !== undefined && facts.name.split("_").includes("guard");
}

const isVolume = (resource: Resource): boolean => resource.type === "aws_ebs_volume" || isDiskOwner(resource);

const idOf = (guard: Resource): unknown => guard.before("triggers_replace.value") ?? guard.before("triggers_replace");

/** Finds the resources that the guards of a key such as `wn-01/data` protect, by stored id or else by name. */
function guardedBy(key: string, all: readonly Resource[]): Resource[] {
  const [name, volume] = key.split("/");
  const ids = all
    .filter((other) => isGuard(other) && other.key === key)
    .map(idOf)
    .filter(Boolean);
  const others = all.filter(({ type, action }) => type !== "terraform_data" && action !== "create");
  const named = others.filter((other) => other.key === name);
  const candidates = [
    others.filter((other) => ids.includes(other.before("id")) || ids.includes(other.before("arn"))),
    named.filter((other) => volume && isVolume(other)),
    // On bare metal, a node's only resources are its machine configs, so they also stand for its disk.
    named.filter((other) => !isVolume(other)),
    poolsIn(others).flatMap((pool) => (pool.name === name ? pool.resource : [])),
  ];
  return candidates.find(({ length }) => length > 0) ?? [];
}

const isLifted = (guard: Resource): boolean =>
  guard.action === "delete" || (guard.after("input") === UNGUARDED && guard.action === "update");

/** Reports lifted guards. A lifted guard matters only if its resource stays, because that is then unprotected. */
export function guardFindings(all: readonly Resource[]): Finding[] {
  const lifted = all.flatMap((resource) => (isGuard(resource) && isLifted(resource) && resource.key) || []);
  return sortedUnique(lifted)
    .filter((key) => {
      const guarded = guardedBy(key, all);
      return guarded.length === 0 || guarded.some(({ stays }) => stays);
    })
    .map((key) => ({
      section: "Unguarded",
      text: `${code(key)} loses its guard: a later plan may destroy or replace it.`,
    }));
}
