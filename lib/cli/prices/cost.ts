import { sum } from "../../core/collections";
import { valueAt } from "../../core/problems";
import type { Priced } from "../../spec/layout";
import type { InstancePrices, RegionPrices } from "./list";

/** AWS's own figure for an average month. */
export const HOURS_A_MONTH = 730;

/** A month's cost in cents. It is NaN if a price is missing, so that no sum can take it for zero. */
export type Cents = number;

/** A month's cost with every pool at its minimum size, and at its maximum. */
export type Range = readonly [least: Cents, most: Cents];

export function instanceIn(prices: RegionPrices | undefined, type: string): InstancePrices | undefined {
  return valueAt(prices, ["instances", type]) as InstancePrices | undefined;
}

/** None of something costs nothing, whatever its price. */
export function centsFor(amount: number, monthly = NaN): Cents {
  return amount === 0 ? 0 : Math.round(amount * monthly * 100);
}

export function costOf(prices: RegionPrices | undefined, item: Priced, amount: number): Cents {
  if (typeof item !== "string")
    return centsFor(amount * HOURS_A_MONTH, instanceIn(prices, item.instanceType)?.onDemand);
  return centsFor(amount * (item === "gp3" || item === "kmsKey" ? 1 : HOURS_A_MONTH), prices?.items[item]);
}

export function formatCents(cents: Cents, signed = false): string {
  if (!Number.isFinite(cents)) return "unknown";
  const digits = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return (cents / 100).toLocaleString("en-US", { ...digits, signDisplay: signed ? "exceptZero" : "auto" });
}

/** Formats a sum. If a part is unknown, so is the sum, and the known parts are given beside that. */
export function formatTotal(parts: readonly Cents[], signed = false): string {
  const known = parts.filter(Number.isFinite);
  if (known.length === parts.length) return formatCents(sum(known), signed);
  return sum(known) === 0 ? "unknown" : `${formatCents(sum(known), signed)} + unknown`;
}
