import { isDeepStrictEqual } from "node:util";
import { sortedUnique, sum } from "../../core/collections";
import { code, listOf, table } from "../markdown";
import { costOf, formatCents, formatTotal, type Range } from "../prices/cost";
import type { PriceList, RegionPrices } from "../prices/list";
import { fillPool, totalOf } from "../prices/pools";
import type { Resource } from "./resource";
import { usageOf, type Usage } from "./usage";

function rangeOf(usage: Usage | undefined, prices: RegionPrices | undefined): Range {
  if (!usage) return [0, 0];
  if (usage === "unknown") return [NaN, NaN];
  if (Array.isArray(usage)) {
    const cents = sum(usage.map(([item, amount]) => costOf(prices, item, amount)));
    return [cents, cents];
  }
  const [least, most] = fillPool(prices, usage);
  return [totalOf(least), totalOf(most)];
}

/** Returns the Markdown blocks that give a plan's change in monthly cost. A plan with nothing in AWS has none. */
export function costChange(resources: readonly Resource[], list: PriceList): string[] {
  const regions = sortedUnique(
    resources.flatMap((each) =>
      each.type.startsWith("aws_") && each.value("region") ? String(each.value("region")) : [],
    ),
  );
  if (regions.length === 0) return [];
  const changes = resources.flatMap((resource) => {
    const [before, after] = (["before", "after"] as const).map((side) => usageOf(resource, side, resources));
    if (isDeepStrictEqual(before, after)) return [];
    // A Karpenter pool is a Helm release, which has no region of its own.
    const prices = list[String(resource.value("region") ?? regions[0])];
    const [from, to] = [rangeOf(before, prices), rangeOf(after, prices)];
    const change = [to[0] - from[0], to[1] - from[1]];
    return change.every((cents) => cents === 0) ? [] : [{ resource, change }];
  });
  if (changes.length === 0) return ["### Monthly cost", "No change in what is billed by the hour or by size."];

  const [priced, lacking] = [
    regions.flatMap((region) => list[region] ?? []),
    regions.filter((region) => !list[region]),
  ];
  const unit = priced[0]?.currency ?? "Change";
  const totals = [0, 1].map(
    (end) =>
      `**${formatTotal(
        changes.map(({ change }) => change[end] ?? NaN),
        true,
      )}**`,
  );
  const rows = changes.map(({ resource, change }) => [
    resource.reference,
    ...change.map((cents) => formatCents(cents, true)),
  ]);
  const notes = [
    priced.length > 0 && `The prices are AWS's list prices of ${listOf(sortedUnique(priced.map(({ date }) => date)))}.`,
    lacking.length > 0 && `There are no prices for ${listOf(lacking.map(code))}; fetch them with \`clusters prices\`.`,
    "Traffic and whatever else is billed by use are left out.",
  ];
  return [
    "### Monthly cost",
    table(
      ["Resource", `${unit} with pools at minimum`, `${unit} with pools at maximum`],
      [...rows, ["**Total**", ...totals]],
    ),
    notes.filter(Boolean).join(" "),
  ];
}
