import { replaceTokens, UNKNOWN } from "../../core/tokens";
import { billedForAccount } from "../../features/aws/layout";
import { billedForWorkloads, workloadFacts } from "../../features/workloads/layout";
import { platformNamed, type Environment } from "../../platforms";
import type { ClusterSpec } from "../../spec/cluster";
import type { Layout } from "../../spec/layout";
import type { EnvironmentOptions, PricesFileOptions } from "../arguments";
import { loadEnvironment } from "../environment";
import { code, table } from "../markdown";
import type { RegionPrices } from "../prices/list";
import { pricesFor } from "../prices/run";
import { print } from "../print";
import { billableRows } from "./bill";
import { monthlyCosts } from "./costs";
import { diagram } from "./diagram";

function bill(layout: Layout, spec: ClusterSpec, prices?: RegionPrices): string[] {
  if (prices) return monthlyCosts(layout, spec, prices);
  const leftOut =
    "Not counted: data transfer, snapshots, and what your workloads and tenants ask for besides nodes, such as volumes.";
  return [table(["Billable", "At minimum", "At maximum"], billableRows(layout)), ...(spec.aws ? [leftOut] : [])];
}

export function describeEnvironment(environment: Environment, prices?: RegionPrices): string {
  const spec: ClusterSpec = environment.spec;
  const layout = platformNamed(environment.platform).layout(spec);
  const versions = { kubernetes_version: spec.kubernetesVersion, talos_version: spec.talos?.talosVersion };
  const facts = Object.entries({ platform: environment.platform, region: spec.aws?.region, ...versions }).flatMap(
    ([name, value]) => (value ? `${name} ${code(value)}` : []),
  );
  const billed = [...layout.billed, ...billedForAccount(spec), ...billedForWorkloads(spec)];
  const forWorkloads = workloadFacts(spec).map(([subject, items]) => `- ${subject}: ${items.map(code).join(", ")}`);
  return [
    `## Cluster ${code(spec.identity.clusterName)}`,
    `Stack ${code(environment.name)}: ${facts.join(", ")}.`,
    `\`\`\`mermaid\n${diagram(layout)}\n\`\`\``,
    ...(forWorkloads.length > 0 ? [forWorkloads.join("\n")] : []),
    ...bill({ ...layout, billed }, spec, prices),
  ].join("\n\n");
}

export interface DescribeOptions extends EnvironmentOptions, PricesFileOptions {
  readonly prices?: boolean;
}

export async function runDescribe(
  env: string,
  { envs, pricesFile, prices = pricesFile !== undefined }: DescribeOptions,
): Promise<void> {
  const environment = await loadEnvironment(env, envs);
  const spec: ClusterSpec = environment.spec;
  if (prices && !spec.aws) console.error(`warning: ${env}: has no region, so AWS bills nothing for it`);
  const inRegion = prices && spec.aws ? await pricesFor({ ...spec, aws: spec.aws }, pricesFile) : undefined;
  print(`${replaceTokens(describeEnvironment(environment, inRegion), UNKNOWN)}\n`);
}
