import { parseAllDocuments } from "yaml";
import { InputError, valueAt } from "../../core/problems";
import { bareVersion } from "../../core/versions";
import { valuesAt } from "../../modules/talos/config-patch";
import { runProgram, type Program, type RunOptions } from "../programs";
import { READ_SECONDS } from "./calls";

const MOST_LINES = 12;

/** Returns the reason why `talosctl` failed. It ends before any diff or undecodable config, which may hold secrets. */
export function failureReason(stderr: string): string {
  const lines = stderr
    .split(/\bdiff\b|(?<=\bdecod\w*)\b|^(?:---|@@)/im)[0]
    ?.replace(/rpc error: code = \w+ desc = |\d+ errors? occurred:/g, "")
    .split("\n")
    .map((line) =>
      line
        .replace(/^\s*(\* )?/, "")
        .replace(/\s+/g, " ")
        .trim(),
    )
    .filter((line) => line && !line.startsWith("WARNING:"));
  return [...new Set(lines)].slice(0, MOST_LINES).join(" ") || "talosctl failed and gave no reason";
}

/** What a node's Talos API says about it. */
export interface TalosFacts {
  readonly version: string;
  /** Why Talos does not count the node as ready. The list is empty if it does. */
  readonly unready: readonly string[];
  /** The id of the image's schematic. An image that no Image Factory built has none. */
  readonly schematic?: string;
  readonly extensions: readonly string[];
  readonly hasStagedConfig: boolean;
  /** The images that the running config names, by setting, as in `machine.kubelet.image`. */
  readonly images: Readonly<Record<string, string | undefined>>;
}

interface Resource<Spec> {
  readonly metadata: { readonly id: string };
  readonly spec: Spec;
}

interface MachineStatus {
  readonly stage: string;
  readonly status: {
    readonly ready: boolean;
    readonly unmetConditions?: readonly { readonly reason: string }[] | null;
  };
}

/** Returns a setting of a machine config. */
export function configSetting(config: string, setting: string): string | undefined {
  return valuesAt(config, setting).map(String).at(-1);
}

/** The nodes' Talos API, through `talosctl`. Each call is for one node. */
export class Talos {
  constructor(
    private readonly talosctl: Program,
    /** The program's own minor version. */
    readonly minor: string,
  ) {}

  async call(address: string, args: readonly string[], options?: RunOptions): Promise<string> {
    const limited = { seconds: READ_SECONDS, ...options };
    const { ok, stdout, stderr } = await runProgram(this.talosctl, ["--nodes", address, ...args], limited);
    if (ok) return stdout;
    throw new InputError([`Talos at ${address}: ${failureReason(stderr)}`]);
  }

  async version(address: string): Promise<string> {
    const [, ofServer = ""] = (await this.call(address, ["version"])).split("Server:");
    const tag = /Tag:\s+(\S+)/.exec(ofServer)?.[1];
    if (!tag) throw new InputError([`Talos at ${address}: does not answer`]);
    return bareVersion(tag);
  }

  async unready(address: string): Promise<string[]> {
    const [machine] = await this.resources<MachineStatus>(address, "machinestatuses.runtime.talos.dev");
    const { stage = "starting", status } = machine?.spec ?? {};
    if (stage === "running" && status?.ready) return [];
    const reasons = (status?.unmetConditions ?? []).map(({ reason }) => reason);
    return reasons.length > 0 ? reasons : [`its stage is ${stage}`];
  }

  async facts(address: string, settings: readonly string[]): Promise<TalosFacts> {
    const version = await this.version(address);
    const [unready, configs, layers] = await Promise.all([
      this.unready(address),
      this.resources<string>(address, "machineconfigs.config.talos.dev"),
      this.resources<unknown>(address, "extensionstatuses.runtime.talos.dev"),
    ]);
    const config = (id: string): string | undefined => configs.find(({ metadata }) => metadata.id === id)?.spec;
    const running = config("v1alpha1") ?? "";
    const versions = new Map(
      layers.map(({ spec }) => [
        String(valueAt(spec, ["metadata", "name"])),
        String(valueAt(spec, ["metadata", "version"])),
      ]),
    );
    return {
      version,
      unready,
      schematic: versions.get("schematic"),
      extensions: [...versions.keys()].filter((name) => !["schematic", "modules.dep"].includes(name)),
      // A node that has booted from its disk lists no persistent config until it gets a new one.
      hasStagedConfig: (config("persistent") ?? running) !== running,
      images: Object.fromEntries(settings.map((setting) => [setting, configSetting(running, setting)])),
    };
  }

  private async resources<Spec>(address: string, type: string): Promise<Resource<Spec>[]> {
    const text = await this.call(address, ["get", type, "--output", "yaml"]);
    return parseAllDocuments(text).map((document) => document.toJS() as Resource<Spec>);
  }
}
