import type { Command } from "commander";
import { changingNodes, restartingNodes, type ChangeOptions } from "../arguments";
import { runReboot, runRetire } from "./run";

const NODE = "a fixed node's name in the variables file";

export function addNode(program: Command): void {
  const node = program.command("node").summary("reboot, remove or replace a fixed Talos node");
  restartingNodes(node.command("reboot"))
    .argument("<node>", NODE)
    .description("Drains a node, reboots it if etcd can spare it, and waits for it to come back.")
    .action((env: string, name: string, options: ChangeOptions) => runReboot(env, name, options));
  for (const [action, edit] of [
    ["remove", "deletes"],
    ["replace", "rebuilds"],
  ] as const) {
    changingNodes(node.command(action))
      .argument("<node>", NODE)
      .description(
        `Takes a live or dead node out of the cluster, and prints the edit and the deploy that ${edit} its machine.`,
      )
      .action((env: string, name: string, options: ChangeOptions) => runRetire(action, env, name, options));
  }
}
