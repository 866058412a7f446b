import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Eks } from "./aws/eks/eks";
import type { Image } from "./aws/images";
import { runCdktf } from "./cdktf";
import { Controllers, type ControllerOptions } from "./controllers/controllers";
import { assertIsolated } from "./isolation";
import { localCharts, stackOverrides, type Chart } from "./kubernetes/charts";
import { Kubelets } from "./nodes/kubelets";
import { must, Program, run, type Options } from "./process";
import { Project, valuesOf } from "./project";
import { Services } from "./services";
import { mapValues, type Values } from "./stand-in/values";
import { Terraform, type Engine } from "./terraform";
import { CHECKOUT } from "./tools";

export interface RigOptions extends ControllerOptions {
  /** The stack's name. */
  name: string;
  /** The text of a .tfvars or .tfvars.json file. */
  variables?: string;
  /** Terraform JSON to run in place of the product's, for tests of the rig itself. */
  stack?: Values;
  /** A folder with another release of the product, from `unpackRelease`. */
  code?: string;
  /** Images that later edits need. moto takes its images only when it starts. */
  images?: Image[];
  /** Runs everything with OpenTofu, if "tofu". */
  engine?: Engine;
  /** Keeps a remote backend, which the rig otherwise replaces with local state. */
  keepBackend?: boolean;
  /** Further environment for Terraform, such as `TF_VAR_` values. */
  env?: NodeJS.ProcessEnv;
}

/** New text for the variables file, or top-level variables to set. `undefined` removes one. */
export type Edit = string | Values;

/** One stack with emulators and stand-ins of its own. Use it from one test at a time, and `stop` it. */
export class Rig {
  /** The synthesized cdk.tf.json. */
  stack: Values = {};
  /** What the last synth printed, such as warnings. */
  synthOutput = "";
  /** The charts that stand in for remote ones. */
  charts: Chart[] = [];
  /** The variables file as it is now. */
  variables: string;
  /** Further environment for Terraform, from the next run on. */
  readonly env: NodeJS.ProcessEnv;
  readonly project: Project;
  readonly kubelets: Kubelets;
  readonly controllers: Controllers;
  private readonly engine: Engine;
  private readonly services: Services;
  private readonly cli: Terraform;
  private emulatedEks?: Eks;
  private synthesized?: string;

  private constructor(private readonly options: RigOptions) {
    const scratch = mkdtempSync(join(tmpdir(), "stack-"));
    this.variables = options.variables ?? "";
    this.env = { ...options.env };
    this.engine = options.engine ?? "terraform";
    this.project = new Project(scratch, options.name);
    this.useCode(options.code);
    this.services = new Services(scratch, options.images ?? []);
    this.controllers = new Controllers(options, () => ({
      moto: this.services.moto,
      podRole: (pod) => this.emulatedEks?.roleOf(pod),
    }));
    this.kubelets = new Kubelets(this.services, this.controllers);
    this.cli = new Terraform(this.project.stackDir, scratch, () => ({
      env: { ...this.services.env, ...this.emulatedEks?.env, ...this.env },
      settings: this.stack.terraform,
    }));
  }

  /** Synthesizes the stack and starts what its providers need. Bad variables throw the product's own message. */
  static async start(options: RigOptions) {
    assertIsolated();
    const rig = new Rig(options);
    try {
      await rig.synth();
      return rig;
    } catch (error) {
      await rig.stop();
      throw error;
    }
  }

  get aws() {
    if (!this.services.moto) throw new Error("This stack does not use the aws provider.");
    return this.services.moto;
  }

  get eks() {
    if (!this.emulatedEks) throw new Error("This stack has no EKS cluster.");
    return this.emulatedEks;
  }

  get talos() {
    if (!this.services.talos) throw new Error("This stack does not use the talos provider.");
    return this.services.talos;
  }

  get omnictl() {
    if (!this.services.omnictl) throw new Error("Omni does not manage this stack.");
    return this.services.omnictl;
  }

  get kubernetes() {
    return this.services.kubernetes;
  }

  uses(provider: string) {
    return provider in (this.stack.terraform?.required_providers ?? {});
  }

  /** Synthesizes from now on with the product in this folder. */
  useCode(code = CHECKOUT) {
    this.project.useCode(code);
    this.synthesized = undefined;
  }

  /** Changes the variables file and synthesizes again. If the product refuses, the file stays as it was. */
  async edit(edit: Edit) {
    const before = this.variables;
    this.variables = typeof edit === "string" ? edit : JSON.stringify({ ...(await valuesOf(before)), ...edit });
    await this.synth().catch((error) => {
      this.variables = before;
      throw error;
    });
  }

  /** The real `cdktf deploy`. Like `destroy` and `apply`, it throws the output if it fails. */
  deploy() {
    return this.cdktf("deploy");
  }

  destroy() {
    return this.cdktf("destroy");
  }

  /** A failed plan does not throw: it has an `error`. */
  async plan(args: string[] = []) {
    await this.synth();
    return this.cli.plan(this.engine, args);
  }

  /** Plans an edit and takes it back, so that many can be tried against one applied state. */
  async planEdit(edit: Edit, args: string[] = []) {
    const before = this.variables;
    await this.edit(edit);
    return this.plan(args).finally(() => (this.variables = before));
  }

  async apply(args: string[] = []) {
    return must((await this.startApply(args)).done);
  }

  /** An apply to watch and interrupt: `await apply.until(/Creating/); await apply.interrupt()`. */
  async startApply(args: string[] = []) {
    await this.synth();
    return this.cli.start(this.engine, ["apply", "-auto-approve", ...args]);
  }

  /** The outputs' values by name, sensitive ones too. */
  async outputs(): Promise<Values> {
    const { stdout } = await must(this.terraform(["output", "-json"]));
    return mapValues<Values, unknown>(JSON.parse(stdout), (output) => output.value);
  }

  async graph() {
    await this.synth();
    return this.cli.graph(this.engine);
  }

  /** Any command, after `init`. Like `tofu`, `kubectl` and `helm`, it gives a result and does not throw on failure. */
  async terraform(args: string[], engine = this.engine) {
    await this.synth();
    return this.cli.run(engine, args);
  }

  tofu(args: string[]) {
    return this.terraform(args, "tofu");
  }

  /** Starts the checkout's `clusters` in the project's folder. */
  startClusters(args: string[], { env, input }: Options = {}) {
    const command = [join(CHECKOUT, "loader/clusters.js"), ...args];
    const options = { cwd: this.project.dir, env: { ...this.shellEnv, ...env }, input, leadsGroup: true };
    return new Program(process.execPath, command, options);
  }

  clusters(args: string[], options?: Options) {
    return this.startClusters(args, options).done;
  }

  /** The environment of a user's shell, in which Terraform and the clients find the emulators. */
  get shellEnv(): NodeJS.ProcessEnv {
    return { ...this.cli.env, ...this.project.env, TERRAFORM_BINARY_NAME: this.engine };
  }

  kubectl(args: string[], input?: string) {
    return run("kubectl", args, { input, env: { KUBECONFIG: this.kubernetes.kubeconfig } });
  }

  helm(args: string[]) {
    return run("helm", args, { env: { KUBECONFIG: this.kubernetes.kubeconfig } });
  }

  async stop() {
    await this.services.stop();
    rmSync(this.project.dir, { recursive: true, force: true });
  }

  private async cdktf(command: string) {
    await this.synth();
    this.cli.forgetInit();
    return runCdktf(this.project, this.engine, command, this.shellEnv);
  }

  /** Brings the stack's folder and the services up to date with the variables. */
  private async synth() {
    if (this.synthesized === this.variables) return;
    this.synthesized = undefined;
    if (this.options.stack) {
      this.stack = this.options.stack;
      this.project.writeStackFile("cdk.tf.json", this.stack);
    } else {
      this.project.writeVariables(this.variables);
      ({ stack: this.stack, output: this.synthOutput } = await this.project.synth());
    }
    this.charts = localCharts(this.stack, this.project.dir);
    this.project.writeStackFile("rig_override.tf.json", this.overrides());
    await this.services.provide(this.stack, await valuesOf(this.variables));
    if (this.stack.resource?.aws_eks_cluster) this.emulatedEks ??= new Eks(this.project.dir, this.aws, this.kubernetes);
    this.synthesized = this.variables;
  }

  /** All that the rig changes in a stack. */
  private overrides() {
    const backend = { local: { path: `../../../terraform.${this.options.name}.tfstate` } };
    return {
      ...stackOverrides(this.stack, this.charts, this.services.factory.url),
      terraform: this.options.keepBackend ? undefined : { backend },
    };
  }
}
