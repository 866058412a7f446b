import { InputError } from "../../core/problems";
import type { AwsClusterSpec, ClusterSpec } from "../../spec/cluster";
import { DEFAULT_PRICES_FILE, type EnvironmentOptions, type PricesFileOptions } from "../arguments";
import { targetIn } from "../aws";
import { loadAllEnvironments, loadEnvironment } from "../environment";
import { fetchPrices } from "./fetch";
import { readPrices, writePrices, type RegionPrices } from "./list";

export type PricesOptions = EnvironmentOptions & PricesFileOptions;

function fetchFor({ aws, identity }: AwsClusterSpec): Promise<RegionPrices> {
  return fetchPrices(aws.region, targetIn(aws, identity));
}

/** Returns the prices of a cluster's region from the file. If it lacks them, they are fetched and added to it. */
export async function pricesFor(spec: AwsClusterSpec, file = DEFAULT_PRICES_FILE): Promise<RegionPrices> {
  const [list, { region }] = [readPrices(file), spec.aws];
  if (list?.[region]) return list[region];
  console.error(`${file} has no prices for ${region}, so they are fetched from AWS.`);
  const prices = await fetchFor(spec);
  writePrices(file, { ...list, [region]: prices });
  return prices;
}

export async function runPrices(
  names: readonly string[],
  { envs, pricesFile: file = DEFAULT_PRICES_FILE }: PricesOptions,
): Promise<void> {
  const list = { ...readPrices(file) };
  const environments = await (names.length > 0
    ? Promise.all(names.map((env) => loadEnvironment(env, envs)))
    : loadAllEnvironments(envs));
  const inAws = environments
    .map(({ spec }): ClusterSpec => spec)
    .filter((spec): spec is AwsClusterSpec => Boolean(spec.aws));
  if (inAws.length === 0)
    throw new InputError([`${names.join(", ") || "every environment"}: has no region, so AWS bills nothing for it`]);
  // The first environment of each region lends its credentials.
  const byRegion = new Map(inAws.toReversed().map((spec) => [spec.aws.region, spec]));
  for (const [region, spec] of byRegion) list[region] = await fetchFor(spec);
  writePrices(file, list);
  console.log(`Wrote the prices of ${[...byRegion.keys()].sort().join(", ")} to ${file}`);
}
