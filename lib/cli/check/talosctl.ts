import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../core/problems";
import { minorOf } from "../../core/versions";
import type { TalosPlatform } from "../../modules/talos/schematic";
import type { TalosClusterSpec } from "../../spec/cluster";
import { runProgram, type Program } from "../programs";
import { talosctlMinor, talosctlWith } from "../talosctl";
import { ENDPOINT, type WantedConfig } from "./configs";

interface Outcome {
  readonly ok: boolean;
  readonly output: string;
}

/** Runs the offline commands of `talosctl`. Its files go into `scratch`, and it reads no talosconfig of the user's. */
export class Talosctl {
  private readonly secrets: string;
  private readonly program: Program;

  private constructor(private readonly scratch: string) {
    this.secrets = join(scratch, "secrets.yaml");
    this.program = talosctlWith(join(scratch, "talosconfig"));
  }

  /** Returns a `Talosctl` with new secrets, and the minor version of the program. */
  static async start(scratch: string): Promise<{ talosctl: Talosctl; minor: string }> {
    const talosctl = new Talosctl(scratch);
    const version = await talosctlMinor(talosctl.program);
    const { ok, output } = await talosctl.run("gen", "secrets", "--output-file", talosctl.secrets);
    if (!ok || !version) throw new InputError([`talosctl does not work: ${output.trim().split("\n")[0]}`]);
    return { talosctl, minor: version };
  }

  /** Returns Talos's reasons to refuse a config. The list is empty if the config is valid. */
  async faultsOf(spec: TalosClusterSpec, platform: TalosPlatform, { role, patches }: WantedConfig): Promise<string[]> {
    const folder = mkdtempSync(join(this.scratch, "config-"));
    const config = join(folder, "config.yaml");
    const patchOptions = patches.flatMap((patch, index) => {
      writeFileSync(join(folder, `${index}.yaml`), patch);
      return [`--config-patch-${role}`, `@${join(folder, `${index}.yaml`)}`];
    });
    const generated = await this.run(
      ...["gen", "config", "--with-secrets", this.secrets, "--with-docs=false", "--with-examples=false"],
      ...["--talos-version", `v${minorOf(spec.talos.talosVersion)}`, "--kubernetes-version", spec.kubernetesVersion],
      ...["--output-types", role === "worker" ? "worker" : "controlplane", "--output", config],
      ...patchOptions,
      ...["--", spec.identity.clusterName, ENDPOINT],
    );
    const mode = platform === "metal" ? "metal" : "cloud";
    const { ok, output } = generated.ok ? await this.run("validate", "--config", config, "--mode", mode) : generated;
    if (ok) return [];
    const lines = output
      .split("\n")
      .map((line) => line.replace(/^\s*(\* )?/, "").replace(/(\S+: )?\d+ errors? occurred:$/, ""));
    const faults = lines.filter((line) => line && !/^(generating PKI|WARNING:)/.test(line));
    return faults.length > 0 ? faults : ["talosctl failed and gave no reason"];
  }

  private async run(...args: string[]): Promise<Outcome> {
    const { ok, stdout, stderr } = await runProgram(this.program, args);
    return { ok, output: stdout + stderr };
  }
}
