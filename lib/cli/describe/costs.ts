import { sum } from "../../core/collections";
import { requirementsOf } from "../../modules/addons/karpenter/requirements";
import { spareShare } from "../../modules/pools/thresholds";
import type { ClusterSpec } from "../../spec/cluster";
import type { Layout, PlacedPool } from "../../spec/layout";
import { code, table } from "../markdown";
import { costOf, formatCents, formatTotal, HOURS_A_MONTH, type Range } from "../prices/cost";
import type { RegionPrices } from "../prices/list";
import { fillPool, totalOf, type PoolUse } from "../prices/pools";
import { fixedRow, poolRows, type Row } from "./bill";

/** A row without a range is billed by use, or not by AWS. */
type PricedRow = readonly [Row, Range?];

function poolUse(pool: PlacedPool, { talos }: ClusterSpec): PoolUse | undefined {
  const { settings } = pool;
  if (!settings) return undefined;
  return {
    ...pool,
    ...(pool.kind === "Karpenter"
      ? { requirements: requirementsOf({ ...settings, talos }) }
      : { instanceTypes: settings.instanceTypes }),
  };
}

function pricePool(pool: PlacedPool, spec: ClusterSpec, prices: RegionPrices): { rows: PricedRow[]; notes: string[] } {
  const use = poolUse(pool, spec);
  if (!use) return { rows: poolRows(pool).map(([, row]) => [row]), notes: [] };
  const [least, most] = fillPool(prices, use);
  const name = `Pool ${code(pool.name)}`;
  const hasChoice = use.instanceTypes
    ? use.spot && use.instanceTypes.length > 1
    : pool.settings?.instanceTypes?.length !== 1;
  const spare = pool.settings?.scaleUpAt && spareShare(pool.settings.scaleUpAt);
  const spareCost = (filled: typeof least): string => formatCents(Math.round((totalOf(filled) * (spare ?? 0)) / 100));
  return {
    rows: poolRows(pool).map(([part, row]) => [row, [least[part], most[part]]]),
    notes: [
      hasChoice &&
        most.type &&
        Number.isFinite(most.nodes) &&
        `${name} is priced as the most that it can cost, with ${most.count} of ${code(most.type)}.`,
      spare &&
        `${name} keeps ${spare}% of its nodes as spare room: ${spareCost(least)} of its cost at minimum, and up to ${spareCost(most)} at maximum.`,
    ].flatMap((note) => (note ? `- ${note}` : [])),
  };
}

/** Returns the Markdown blocks that give a cluster's monthly cost, and say how it was reckoned. */
export function monthlyCosts(layout: Layout, spec: ClusterSpec, prices: RegionPrices): string[] {
  const fixed = layout.billed
    .filter(([, amount]) => amount > 0)
    .map((billed): PricedRow => {
      const [, amount, , item] = billed;
      const cents = item && costOf(prices, item, amount);
      return cents === undefined ? [fixedRow(billed)] : [fixedRow(billed), [cents, cents]];
    });
  const pools = layout.pools.map((pool) => pricePool(pool, spec, prices));
  const rows = [...fixed, ...pools.flatMap((pool) => pool.rows)];
  const totals = ([0, 1] as const).map((end) => `**${formatTotal(rows.flatMap(([, range]) => range?.[end] ?? []))}**`);
  const { currency, date } = prices;
  const notes = pools.flatMap((pool) => pool.notes);
  const hasUnknown = !Number.isFinite(sum(rows.flatMap(([, range = []]) => range)));
  return [
    table(
      ["Billable", "At minimum", "At maximum", `${currency} a month at minimum`, `${currency} a month at maximum`],
      [
        ...rows.map(([row, range]) => [
          ...row,
          ...(range?.map((cents) => formatCents(cents)) ?? ["left out", "left out"]),
        ]),
        ["**Total**", "", "", ...totals],
      ],
    ),
    ...(notes.length > 0 ? [notes.join("\n")] : []),
    `These are AWS's list prices of ${date}, for a month of ${HOURS_A_MONTH} hours. A spot price is that of the region's dearest zone.` +
      (hasUnknown ? " Where a cost is unknown, AWS gave no price." : ""),
    "Also left out: traffic, including what load balancers, NAT gateways and endpoints charge for it; snapshots; " +
      "CPU credits; EKS's extended support; tax and discounts; and what your workloads and tenants ask for, such as volumes.",
  ];
}
