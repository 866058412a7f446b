import { sortedUnique } from "../../core/collections";
import { namesWithRole } from "../../core/nodes";
import { settingOf } from "../../spec/setting";
import type { DeployedNode, TalosConnection } from "../live/connect";
import { synthCommand, terraformCommand } from "../live/stack";
import type { Retirement } from "./retire";

type Cluster = Pick<TalosConnection, "name" | "spec" | "operation">;

const hclList = (names: readonly string[]): string =>
  `[${sortedUnique(names)
    .map((name) => `"${name}"`)
    .join(", ")}]`;

/** Returns how to drop a node from the file. A count can only drop the last node of its role. */
function dropping({ spec }: Cluster, { name, role }: DeployedNode): [instruction: string, ...settings: string[]] {
  if (!(name in spec.nodes)) return ["set"];
  if (settingOf(spec.talos, "controlPlaneCount").path[0] === "nodes") return [`drop ${name} from nodes, and set`];
  const peers = namesWithRole(spec.nodes, role);
  if (peers.at(-1) === name)
    return ["set", `${role === "worker" ? "worker" : "control_plane"}_count = ${peers.length - 1}`];
  const others = Object.entries(spec.nodes).filter(([other]) => other !== name);
  return [
    "replace control_plane_count and worker_count with",
    "nodes = {",
    ...others.map(([other, node]) => `  "${other}" = { role = "${node.role}" }`),
    "}",
  ];
}

/** Returns the edit and the deploy that delete or rebuild a node's machine, as numbered lines. */
export function remainingEdit(cluster: Cluster, node: DeployedNode, action: Retirement): string[] {
  const { name: stack, spec, operation } = cluster;
  const indented = (lines: readonly string[]): string[] => lines.map((line) => `       ${line}`);
  const apply = (...args: string[]): string[] =>
    indented([`${synthCommand(stack)} && ${terraformCommand(stack, "apply", ...args)}`]);
  if (action === "remove") {
    const [instruction, ...settings] = dropping(cluster, node);
    return [
      `  1. In the variables file, ${instruction}:`,
      ...indented([...settings, `remove_nodes = ${hclList([...spec.protection.remove, node.name])}`]),
      operation.reusesMachines ? "  2. Deploy:" : "  2. Deploy, which deletes the machine and any data volume:",
      ...apply(),
    ];
  }
  return [
    "  1. In the variables file, set:",
    ...indented([`rebuild_nodes = ${hclList([...spec.protection.rebuild, node.name])}`]),
    operation.reusesMachines
      ? "  2. With the server in maintenance mode, install it again:"
      : "  2. Replace the machine, which keeps any data volume:",
    ...apply(`-replace=${operation.machineResource}["${node.name}"]`),
    `  3. Take ${node.name} out of rebuild_nodes, and deploy, which guards it again:`,
    ...apply(),
  ];
}
