import { sortedUnique } from "../../core/collections";
import { finding, SECTIONS, type Finding, type Section } from "./findings";
import { guardFindings, isGuard } from "./guards";
import { code, counted, listOf } from "./markdown";
import { effectOn } from "./node-effects";
import { findNodes } from "./nodes";
import { judgePart } from "./parts";
import { parsePlan, type Plan } from "./plan";
import { quorumFindings } from "./quorum";
import type { Resource } from "./resource";
import { workerFindings } from "./workers";

export interface Review {
  readonly markdown: string;
  /** 2 on loss or outage, or if something that the review does not understand is destroyed. */
  readonly exitCode: 0 | 2;
}

/** Additions that mean nothing by themselves are only counted. */
function countedByType(added: readonly Resource[]): Finding[] {
  const types = sortedUnique(added.map(({ type }) => type));
  const counts = types.map((type) => `${added.filter((other) => other.type === type).length} ${code(type)}`);
  return added.length > 0 ? [{ section: "Added", text: `Supporting resources: ${listOf(counts)}.` }] : [];
}

function findingsOf({ resources, vanished }: Plan): Finding[] {
  const nodes = findNodes(resources);
  const effects = nodes.map(effectOn);
  const ofNodes = new Set(nodes.flatMap(({ machine, configs }) => [machine, ...configs]));
  const judged = resources
    .filter((resource) => resource.action !== "keep" && !ofNodes.has(resource))
    .filter((resource) => !isGuard(resource) || resource.action === "create")
    .map((resource) => ({ resource, found: judgePart(resource, resources) }));
  const others = judged.filter(({ found }) => !found).map(({ resource }) => resource);
  return [
    ...quorumFindings(effects),
    ...workerFindings(effects, resources),
    ...effects.flatMap(({ findings }) => findings),
    ...judged.flatMap(({ found }) => found ?? []),
    ...guardFindings(resources),
    ...others.filter(({ action }) => action !== "create").map((other) => finding(other, other.reference)),
    ...countedByType(others.filter(({ action }) => action === "create")),
    ...vanished.map(({ address }): Finding => ({
      section: "Already gone",
      text: `${code(address)} was deleted outside Terraform.`,
    })),
  ];
}

function tally({ resources }: Plan): string {
  const words = { create: "add", update: "change", replace: "replace", delete: "destroy", forget: "forget" };
  const parts = Object.entries(words).flatMap(([action, word]) => {
    const { length } = resources.filter((resource) => resource.action === action);
    return length > 0 ? `${word} ${counted(length, "resource")}` : [];
  });
  return parts.length > 0 ? `Terraform will ${listOf(parts)}.` : "No resource changes.";
}

/**
 * Says what a plan does to its clusters. `json` is the parsed output of `terraform show -json` or `tofu show -json`.
 * Anything else throws an `InputError` that begins with `source`.
 */
export function reviewPlan(json: unknown, source = "the plan"): Review {
  const plan = parsePlan(json, source);
  const findings = findingsOf(plan);
  const linesOf = (section: Section): string[] =>
    findings.filter((found) => found.section === section).map(({ text }) => `- ${text}`);
  const has = (section: Section): boolean => linesOf(section).length > 0;
  const loss = has("Lost") ? ["loss"] : has("Not understood") ? ["possible loss"] : [];
  const dangers = [...loss, ...(has("Outage") ? ["outage"] : [])];
  const blocks = [
    `## Cluster review: ${listOf(dangers) || "no loss or outage"}`,
    tally(plan) + (plan.complete ? "" : " The plan is partial, so a later one may do more."),
    ...SECTIONS.flatMap((section) => {
      const lines = linesOf(section);
      return lines.length > 0 ? [`### ${section}`, lines.join("\n")] : [];
    }),
  ];
  return { markdown: `${blocks.join("\n\n")}\n`, exitCode: dangers.length > 0 ? 2 : 0 };
}
