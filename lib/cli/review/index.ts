import { sortedUnique } from "../../core/collections";
import { code, counted, listOf } from "../markdown";
import type { PriceList } from "../prices/list";
import { costChange } from "./costs";
import { finding, SECTIONS, type Finding, type Section } from "./findings";
import { guardFindings, isGuard } from "./guards";
import { effectOn } from "./node-effects";
import { findNodes } from "./nodes";
import { assessPart } from "./parts";
import { parsePlan, type Plan } from "./plan";
import { quorumFindings } from "./quorum";
import type { Resource } from "./resource";
import { workerFindings } from "./workers";

export interface Review {
  readonly markdown: string;
  /** The exit code, which is 2 for a loss, an outage, or a destroyed resource that the review does not know. */
  readonly exitCode: 0 | 2;
}

/** Summarizes the added resources that have no finding of their own as a count for each type. */
function countedByType(added: readonly Resource[]): Finding[] {
  const types = sortedUnique(added.map(({ type }) => type));
  const counts = types.map((type) => `${added.filter((other) => other.type === type).length} ${code(type)}`);
  return added.length > 0 ? [{ section: "Added", text: `Supporting resources: ${listOf(counts)}.` }] : [];
}

function findingsOf({ resources, vanished }: Plan): Finding[] {
  const nodes = findNodes(resources);
  const effects = nodes.map(effectOn);
  const ofNodes = new Set(nodes.flatMap(({ machine, configs }) => [machine, ...configs]));
  const assessed = resources
    .filter((resource) => resource.action !== "keep" && !ofNodes.has(resource))
    .filter((resource) => !isGuard(resource) || resource.action === "create")
    .map((resource) => ({ resource, found: assessPart(resource, resources) }));
  const others = assessed.filter(({ found }) => !found).map(({ resource }) => resource);
  return [
    ...quorumFindings(effects),
    ...workerFindings(effects, resources),
    ...effects.flatMap(({ findings }) => findings),
    ...assessed.flatMap(({ found }) => found ?? []),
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
 * Explains what a plan does to its clusters. `json` is the parsed output of `terraform show -json` or `tofu show
 * -json`. Any other input throws an `InputError` whose message begins with `source`. Given `prices`, it adds the cost.
 */
export function reviewPlan(json: unknown, source = "the plan", prices?: PriceList): Review {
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
    ...(prices ? costChange(plan.resources, prices) : []),
  ];
  return { markdown: `${blocks.join("\n\n")}\n`, exitCode: dangers.length > 0 ? 2 : 0 };
}
