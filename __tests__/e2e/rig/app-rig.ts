import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Eks } from "./aws/eks/eks";
import { NODE_IMAGES } from "./aws/eks/node-images";
import { runCdktf } from "./cdktf";
import { Controllers } from "./controllers/controllers";
import { assertIsolated } from "./isolation";
import { localCharts, stackOverrides } from "./kubernetes/charts";
import { Kubelets } from "./nodes/kubelets";
import { must, run } from "./process";
import { Services } from "./services";
import type { Values } from "./stand-in/values";
import { Terraform, type Engine } from "./terraform";
import { CHECKOUT } from "./tools";

export interface AppRigOptions {
  /** The text of main.ts. Its stacks keep their local state. */
  program: string;
  /** The version that the emulated Talos machines boot, if there are any. */
  talosVersion?: string;
  /** A project whose packages to use. By default `cdktf-clusters` is the checkout's source. */
  project?: string;
  /** The command to deploy with, in place of the checkout's `cdktf`. */
  cli?: string;
  engine?: Engine;
  env?: NodeJS.ProcessEnv;
}

/** Makes `import "cdktf-clusters"` in a folder load the checkout's source. */
function linkCheckout(dir: string) {
  const own = join(dir, "node_modules/cdktf-clusters");
  mkdirSync(own, { recursive: true });
  for (const name of ["@cdktf", "cdktf", "constructs"]) {
    symlinkSync(join(CHECKOUT, "node_modules", name), join(dir, "node_modules", name));
  }
  for (const [file, target] of Object.entries({ "index.js": "lib/index.ts", "register.js": "register.js" })) {
    writeFileSync(join(own, file), `module.exports = require(${JSON.stringify(join(CHECKOUT, target))});`);
  }
  writeFileSync(join(dir, "package.json"), JSON.stringify({ dependencies: { cdktf: "*" } }));
}

const APP = "node --require cdktf-clusters/register main.ts";

/** A program of several stacks, which share one set of emulators and so one Kubernetes cluster. */
export class AppRig {
  readonly dir = mkdtempSync(join(tmpdir(), "app-"));
  readonly services = new Services(this.dir, NODE_IMAGES);
  /** Each stack's cdk.tf.json. */
  stacks: Record<string, Values> = {};
  eks?: Eks;
  private readonly clis = new Map<string, Terraform>();

  private constructor(private readonly options: AppRigOptions) {
    const { dir, services } = this;
    if (!options.project) linkCheckout(dir);
    else
      for (const entry of ["node_modules", "package.json"]) symlinkSync(join(options.project, entry), join(dir, entry));
    const settings = { language: "typescript", app: APP, projectId: "rig", sendCrashReports: false };
    writeFileSync(join(dir, "cdktf.json"), JSON.stringify(settings));
    new Kubelets(
      services,
      new Controllers({}, () => ({ moto: services.moto, podRole: (pod) => this.eks?.roleOf(pod) })),
    );
  }

  static async start(options: AppRigOptions) {
    assertIsolated();
    const rig = new AppRig(options);
    await rig.edit(options.program).catch((error) => rig.stop().then(() => Promise.reject(error)));
    return rig;
  }

  get aws() {
    return this.services.moto!;
  }

  /** Replaces main.ts, synthesizes, and starts what the stacks' providers need. */
  async edit(program: string) {
    const { dir, services } = this;
    writeFileSync(join(dir, "main.ts"), program);
    await must(run("sh", ["-c", APP], { cwd: dir }));
    for (const name of readdirSync(join(dir, "cdktf.out/stacks"))) {
      const folder = join(dir, "cdktf.out/stacks", name);
      const stack = (this.stacks[name] = JSON.parse(readFileSync(join(folder, "cdk.tf.json"), "utf8")));
      const overrides = stackOverrides(stack, localCharts(stack, dir), services.factory.url);
      writeFileSync(join(folder, "rig_override.tf.json"), JSON.stringify(overrides));
      await services.provide(stack, { talos_version: this.options.talosVersion });
      if (stack.resource?.aws_eks_cluster) this.eks ??= new Eks(dir, this.aws, services.kubernetes);
      const env = () => ({ ...services.env, ...this.eks?.env, ...this.options.env });
      const scratch = mkdtempSync(join(dir, "terraform-"));
      this.clis.set(name, new Terraform(folder, scratch, () => ({ env: env(), settings: stack.terraform })));
    }
  }

  /** The real `cdktf deploy` or `cdktf destroy`, which throws its output if it fails. */
  cdktf(command: "deploy" | "destroy", ...stacks: string[]) {
    for (const name of stacks) this.clis.get(name)!.forgetInit();
    return runCdktf({ dir: this.dir, name: stacks.join(" ") }, this.engine, command, this.shellEnv, this.options.cli);
  }

  plan(stack: string) {
    return this.clis.get(stack)!.plan(this.engine, []);
  }

  /** Returns the addresses and outputs that a plan would change, and throws if it fails. */
  async changes(stack: string) {
    const { error, changes, json } = await this.plan(stack);
    if (error) throw new Error(error);
    const outputs = Object.entries<Values>(json.output_changes ?? {}).filter(
      ([, { actions }]) => actions[0] !== "no-op",
    );
    return [...Object.keys(changes), ...outputs.map(([name]) => `output.${name}`)];
  }

  terraform(stack: string, args: string[]) {
    return this.clis.get(stack)!.run(this.engine, args);
  }

  clusters(args: string[]) {
    return run(process.execPath, [join(CHECKOUT, "loader/clusters.js"), ...args], {
      cwd: this.dir,
      env: this.shellEnv,
    });
  }

  kubectl(args: string[]) {
    return run("kubectl", args, { env: { KUBECONFIG: this.services.kubernetes.kubeconfig } });
  }

  async stop() {
    await this.services.stop();
    rmSync(this.dir, { recursive: true, force: true });
  }

  private get engine() {
    return this.options.engine ?? "terraform";
  }

  private get shellEnv() {
    return { ...[...this.clis.values()][0]!.env, TERRAFORM_BINARY_NAME: this.engine };
  }
}

export const exampleProgram = (name: string) => readFileSync(join(CHECKOUT, "examples", `${name}.ts`), "utf8");
