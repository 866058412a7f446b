import { Testing } from "cdktf";
import { rmSync } from "node:fs";
import type { Environment } from "../../config/environment";
import { createStack } from "../../stacks";
import { code } from "../review/markdown";
import { billableRows } from "./bill";
import { Value } from "./blocks";
import { diagram } from "./diagram";

function stackOf(environment: Environment): Value {
  const app = Testing.app();
  try {
    return new Value(createStack(app, environment).toTerraform());
  } finally {
    rmSync(app.outdir, { recursive: true });
  }
}

/** An environment in Markdown, read from the stack that it synthesizes to. */
export function describeEnvironment(environment: Environment): string {
  const stack = stackOf(environment);
  const variables = new Value(environment.variables);
  const facts = ["region", "kubernetes_version", "talos_version"]
    .filter((name) => variables.at(name).raw)
    .map((name) => `${name} ${code(variables.at(name).text)}`);
  const rows = billableRows(stack, variables).map(
    (row) => `| ${row.map((cell) => String(cell).replaceAll("|", "\\|")).join(" | ")} |`,
  );
  const inAws = stack.at("provider", "aws").raw !== undefined;
  return [
    `## Cluster ${code(environment.variables.cluster_name)}`,
    `Stack ${code(environment.name)}: ${[`platform ${code(environment.platform)}`, ...facts].join(", ")}.`,
    `\`\`\`mermaid\n${diagram(stack, variables)}\n\`\`\``,
    ["| Billable | At minimum | At maximum |", "| --- | --: | --: |", ...rows].join("\n"),
    ...(inAws
      ? [
          "Not counted: data transfer, snapshots, and what your workloads and tenants ask for besides nodes, such as volumes.",
        ]
      : []),
  ].join("\n\n");
}
