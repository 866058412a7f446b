import type { Billed, Layout, PlacedPool } from "../../spec/layout";
import { code } from "../markdown";

/** A billable item in Markdown, and its quantity with every pool at its minimum size and at its maximum size. */
export type Row = readonly [what: string, least: number | string, most: number | string];

export function upperBound({ max, limits: { cpu, memory, gpu } = {} }: PlacedPool): string {
  const limits = Object.entries({ vCPUs: cpu, "of memory": memory, GPUs: gpu })
    .flatMap(([unit, amount]) => (amount === undefined ? [] : `${amount} ${unit}`))
    .join(", ");
  if (max === undefined) return limits ? `as many as fit ${limits}` : "no limit";
  return limits ? `${max}, within ${limits}` : String(max);
}

export type PoolPart = "nodes" | "disks" | "addresses";

export function poolRows(pool: PlacedPool): [PoolPart, Row][] {
  const { min, max, volumeGiB } = pool;
  const name = `pool ${code(pool.name)}`;
  const rows: [PoolPart, Row][] = [
    ["nodes", [`Nodes of ${name}: ${code(pool.types)}${pool.spot ? ", spot" : ""}`, min, upperBound(pool)]],
  ];
  if (volumeGiB) {
    const most = max === undefined ? `${volumeGiB} GiB for each node` : `${max * volumeGiB} GiB`;
    rows.push(["disks", [`EBS gp3: system disks of ${name}`, `${min * volumeGiB} GiB`, most]]);
  }
  if (pool.publicAddresses) rows.push(["addresses", [`Public IPv4 addresses of ${name}`, min, upperBound(pool)]]);
  return rows;
}

export function fixedRow([name, amount, unit]: Billed): Row {
  const text = unit ? `${amount} ${unit}` : amount;
  return [name, text, text];
}

export function billableRows({ billed, pools }: Layout): Row[] {
  return [...billed.filter(([, amount]) => amount > 0).map(fixedRow), ...pools.flatMap(poolRows).map(([, row]) => row)];
}
