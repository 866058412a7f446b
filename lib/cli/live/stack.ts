import { existsSync } from "node:fs";
import { join } from "node:path";
import { mapValues } from "../../core/collections";
import { InputError } from "../../core/problems";
import { shellWord } from "../../core/shell";
import type { ProjectSettings } from "../app";
import { readSettings } from "../files";
import { runProgram } from "../programs";

/** The outputs that the commands read. Which of them a stack has depends on its platform. */
export interface Outputs {
  readonly kubeconfig?: string;
  readonly talosconfig?: string;
  readonly control_plane_private_ips?: Readonly<Record<string, string>>;
  readonly worker_private_ips?: Readonly<Record<string, string>>;
  readonly vpc_id?: string;
  readonly etcd_backup_url?: string;
}

const terraform = (): string => process.env.TERRAFORM_BINARY_NAME || "terraform";

function folderOf(stack: string): string {
  return join(readSettings<ProjectSettings>("cdktf.json").output ?? "cdktf.out", "stacks", stack);
}

/** Returns a Terraform command for a stack, as a user would type it. */
export function terraformCommand(stack: string, ...args: string[]): string {
  return [terraform(), `-chdir=${folderOf(stack)}`, ...args].map(shellWord).join(" ");
}

export function synthCommand(stack: string): string {
  return `npx clusters synth ${shellWord(stack)}`;
}

/** Returns the command that deploys a stack. Each minor version of Talos has its own provider, hence `-upgrade`. */
export function deployCommand(stack: string): string {
  return [synthCommand(stack), terraformCommand(stack, "init", "-upgrade"), terraformCommand(stack, "apply")].join(
    " && ",
  );
}

export function notDeployed(stack: string): InputError {
  return new InputError([
    `${stack}: is not deployed, or its first deploy did not finish; run npx cdktf deploy ${shellWord(stack)}`,
  ]);
}

/** Reads a stack's outputs from its state. It connects to the backend alone, so it works while the cluster is down. */
export async function readOutputs(stack: string): Promise<Outputs> {
  const folder = folderOf(stack);
  const initialize = `${synthCommand(stack)} && ${terraformCommand(stack, "init")}`;
  if (!existsSync(join(folder, ".terraform"))) {
    throw new InputError([
      `${stack}: Terraform has not run in ${folder}. If the cluster is deployed, run this from the project's folder: ${initialize}`,
    ]);
  }
  const program = { command: terraform(), install: "Terraform, or set TERRAFORM_BINARY_NAME=tofu for OpenTofu" };
  const { ok, stdout, stderr } = await runProgram(program, [`-chdir=${folder}`, "output", "-json", "-no-color"]);
  if (!ok) {
    const reason = /Error: (.*)/.exec(stderr)?.[1] ?? stderr.trim().split("\n")[0];
    throw new InputError([
      `${stack}: the state cannot be read (${reason}); check the backend's credentials, or run: ${initialize}`,
    ]);
  }
  const outputs = mapValues(JSON.parse(stdout) as Record<string, { value: unknown }>, ({ value }) => value);
  if (Object.keys(outputs).length === 0) throw notDeployed(stack);
  return outputs;
}
