import { replaceTokens, UNKNOWN } from "../../core/tokens";
import { billedForWorkloads, workloadFacts } from "../../features/workloads/layout";
import { platformNamed, type Environment } from "../../platforms";
import type { ClusterSpec } from "../../spec/cluster";
import { loadEnvironment } from "../environment";
import { code } from "../markdown";
import { print } from "../print";
import { billableRows } from "./bill";
import { diagram } from "./diagram";

export function describeEnvironment(environment: Environment): string {
  const spec: ClusterSpec = environment.spec;
  const layout = platformNamed(environment.platform).layout(spec);
  const versions = { kubernetes_version: spec.kubernetesVersion, talos_version: spec.talos?.talosVersion };
  const facts = Object.entries({ platform: environment.platform, region: spec.aws?.region, ...versions }).flatMap(
    ([name, value]) => (value ? `${name} ${code(value)}` : []),
  );
  const rows = billableRows({ ...layout, billed: [...layout.billed, ...billedForWorkloads(spec)] }).map(
    (row) => `| ${row.map((cell) => String(cell).replaceAll("|", "\\|")).join(" | ")} |`,
  );
  const forWorkloads = workloadFacts(spec).map(([subject, items]) => `- ${subject}: ${items.map(code).join(", ")}`);
  return [
    `## Cluster ${code(spec.identity.clusterName)}`,
    `Stack ${code(environment.name)}: ${facts.join(", ")}.`,
    `\`\`\`mermaid\n${diagram(layout)}\n\`\`\``,
    ...(forWorkloads.length > 0 ? [forWorkloads.join("\n")] : []),
    ["| Billable | At minimum | At maximum |", "| --- | --: | --: |", ...rows].join("\n"),
    ...(spec.aws
      ? [
          "Not counted: data transfer, snapshots, and what your workloads and tenants ask for besides nodes, such as volumes.",
        ]
      : []),
  ].join("\n\n");
}

export interface DescribeOptions {
  readonly envs?: string;
}

export async function runDescribe(env: string, { envs }: DescribeOptions): Promise<void> {
  print(`${replaceTokens(describeEnvironment(await loadEnvironment(env, envs)), UNKNOWN)}\n`);
}
