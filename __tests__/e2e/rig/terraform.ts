import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { must, Program } from "./process";
import type { Values } from "./stand-in/values";
import { mirrorRealReleases } from "./talos/releases";
import { providerMirror } from "./tools";

export type Engine = "terraform" | "tofu";

export interface Plan {
  /** Terraform's message if the plan failed, on one line so that no assertion depends on wrapping. */
  error?: string;
  /** Changed addresses, each with "create", "update", "delete", "replace" or "forget". Reads are left out. */
  changes: Record<string, string>;
  /** `terraform show -json`; empty if the plan failed. */
  json: Values;
  /** The plan as a person would read it. */
  output: string;
}

export interface Graph {
  /** Takes addresses without instance keys, and follows dependencies through everything in between. */
  dependsOn(dependent: string, dependency: string): boolean;
}

/** Terraform or OpenTofu in a stack's folder, initialized when it needs to be. */
export class Terraform {
  private initializedFor?: string;
  private readonly cliConfig: string;

  constructor(
    private readonly dir: string,
    scratch: string,
    private readonly context: () => { env: NodeJS.ProcessEnv; settings: unknown },
  ) {
    this.cliConfig = join(scratch, "terraformrc");
    const mirrors = [providerMirror(), mirrorRealReleases(scratch)].map(
      (path) => `  filesystem_mirror { path = "${path}" }\n`,
    );
    writeFileSync(this.cliConfig, `provider_installation {\n${mirrors.join("")}}\n`);
  }

  get env() {
    const automation = { TF_IN_AUTOMATION: "1", TF_INPUT: "0", TF_CLI_ARGS: "-no-color" };
    // Collecting garbage less often saves a fifth of the time that loading the AWS provider's schema takes.
    return { TF_CLI_CONFIG_FILE: this.cliConfig, GOGC: "400", ...automation, ...this.context().env };
  }

  async start(engine: Engine, args: string[]) {
    await this.init(engine);
    return new Program(engine, args, { cwd: this.dir, env: this.env });
  }

  async run(engine: Engine, args: string[]) {
    return (await this.start(engine, args)).done;
  }

  async plan(engine: Engine, args: string[]): Promise<Plan> {
    const { ok, output } = await this.run(engine, ["plan", "-out=rig.tfplan", ...args]);
    if (!ok) {
      const error = output.slice(Math.max(output.indexOf("Error: "), 0)).replace(/\s+/g, " ");
      return { error, changes: {}, json: {}, output };
    }
    const json = JSON.parse((await must(this.run(engine, ["show", "-json", "rig.tfplan"]))).stdout);
    const changes = (json.resource_changes ?? [])
      .map(({ address, change: { actions } }: Values) => [address, actions.length > 1 ? "replace" : actions[0]])
      .filter(([, action]: string[]) => action !== "no-op" && action !== "read");
    return { changes: Object.fromEntries(changes), json, output };
  }

  async graph(engine: Engine): Promise<Graph> {
    const { stdout } = await must(this.run(engine, ["graph", "-type=plan"]));
    const edges = new Map<string, string[]>();
    for (const match of stdout.matchAll(/"\[root\] (.+?)(?: \(expand\))?" -> "\[root\] (.+?)(?: \(expand\))?"$/gm)) {
      const [from, to] = [match[1]!, match[2]!];
      edges.set(from, [...(edges.get(from) ?? []), to]).set(to, edges.get(to) ?? []);
    }
    return {
      dependsOn(dependent, dependency) {
        const missing = [dependent, dependency].find((address) => !edges.has(address));
        if (missing) throw new Error(`The graph has no ${missing}.`);
        const reached = new Set(edges.get(dependent));
        for (const address of reached) for (const next of edges.get(address)!) reached.add(next);
        return reached.has(dependency);
      },
    };
  }

  /** Call before something else runs `init` here. */
  forgetInit() {
    this.initializedFor = undefined;
    rmSync(this.lockFile, { force: true });
  }

  private get lockFile() {
    return join(this.dir, ".terraform.lock.hcl");
  }

  private async init(engine: Engine) {
    const key = JSON.stringify([engine, this.context().settings]);
    if (key === this.initializedFor) return;
    this.forgetInit();
    await must(new Program(engine, ["init", "-reconfigure"], { cwd: this.dir, env: this.env }).done);
    // With hashes in the lock file, every command reads the whole of the AWS provider's binary to check it.
    if (existsSync(this.lockFile)) {
      writeFileSync(this.lockFile, readFileSync(this.lockFile, "utf8").replace(/^ *hashes = \[[^\]]*\]\n/gm, ""));
    }
    this.initializedFor = key;
  }
}
