import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { z } from "zod";
import { sortedEntries } from "../../core/collections";
import { formatProblem, InputError, type Path } from "../../core/problems";
import { PRICED_ITEMS } from "../../spec/layout";
import { readSettings, writeFiles } from "../files";

const FORMAT_VERSION = 1;

/** A price that AWS does not give is left out, so none is zero. */
const price = z.number().positive().optional();

const instance = z.object({
  vcpus: z.number().positive().optional(),
  memoryGiB: z.number().positive().optional(),
  gpus: z.number().positive().optional(),
  onDemand: price,
  spot: price,
});

const regionPrices = z.object({
  date: z.iso.date(),
  currency: z.string().regex(/^[A-Z]{3}$/),
  items: z.partialRecord(z.enum(PRICED_ITEMS), price),
  instances: z.record(z.string(), instance),
});

const priceList = z.object({ version: z.literal(FORMAT_VERSION), regions: z.record(z.string(), regionPrices) });

/** An instance type's size, and its prices for an hour. */
export type InstancePrices = z.output<typeof instance>;

/** The prices of one region on one day. Those of `gp3`, for each GiB, and of `kmsKey` are for a month, and the rest for an hour. */
export type RegionPrices = z.output<typeof regionPrices>;

/** Prices by region. */
export type PriceList = Readonly<Record<string, RegionPrices>>;

/** Reads a file of prices. The result is undefined if there is no such file. */
export function readPrices(file: string): PriceList | undefined {
  if (!existsSync(file)) return undefined;
  const json = readSettings(file);
  const { data, error } = priceList.safeParse(json);
  if (data) return data.regions;
  const path = (error.issues[0]?.path ?? []) as Path;
  const message = "is not as clusters prices writes it; correct it, or delete the file and run that command";
  throw new InputError([`${file}: ${formatProblem({ path, message }, json)}`]);
}

/** Writes each instance type on a line of its own, which keeps a diff of the file readable. */
export function writePrices(file: string, regions: PriceList): void {
  const sorted = <T>(map: Readonly<Record<string, T>>): Record<string, T> => Object.fromEntries(sortedEntries(map));
  const ordered = sortedEntries(regions).map(([name, each]) => [name, { ...each, instances: sorted(each.instances) }]);
  const text = JSON.stringify({ version: FORMAT_VERSION, regions: Object.fromEntries(ordered) }, null, 2);
  writeFiles(dirname(file), { [basename(file)]: `${text.replace(/\n {10}|\n {8}(?=\})/g, " ")}\n` });
}
