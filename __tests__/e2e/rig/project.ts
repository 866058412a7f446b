import { copyFileSync, cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readLayers } from "../../../lib/config/extends";
import { mergeLayers } from "../../../lib/config/layers";
import { parseVariables } from "../../../lib/config/read";
import { VARIABLE_SHAPES } from "../../../lib/platforms";
import { must, run } from "./process";
import type { Values } from "./stand-in/values";
import { CHECKOUT } from "./tools";

/** Imports resolve from the checkout. With no link to its node_modules, compiled code is cached here and not there. */
const LINKED = ["main.ts", "register.js", "package.json"];

const ENVS = join(CHECKOUT, "envs");

const isJson = (text: string) => text.trimStart().startsWith("{");

/** The variables in a file that the product has accepted, as the product reads them. It may extend the shipped shared files. */
export async function valuesOf(text: string): Promise<Values> {
  const { extends: shared, ...own } = (await parseVariables(text.trimStart(), isJson(text) ? "json" : "hcl")).raw ?? {};
  const layers = await Promise.all(((shared ?? []) as string[]).map((file) => readLayers(join(ENVS, file))));
  return layers.length > 0
    ? mergeLayers({ origin: "", raw: own, problems: [], shared: layers }, VARIABLE_SHAPES).raw
    : own;
}

/** A CDKTF project in a temporary folder, with the checkout's code and one variables file. */
export class Project {
  readonly stackDir: string;
  readonly env: NodeJS.ProcessEnv;
  private readonly envsDir: string;

  constructor(
    readonly dir: string,
    readonly name: string,
  ) {
    this.stackDir = join(dir, "cdktf.out/stacks", name);
    this.envsDir = join(dir, "envs");
    this.env = { ENVS_DIR: this.envsDir };
    mkdirSync(this.stackDir, { recursive: true });
    this.useCode(CHECKOUT);
  }

  /** Synthesizes from now on with the product in this folder. */
  useCode(code: string) {
    copyFileSync(join(code, "cdktf.json"), join(this.dir, "cdktf.json"));
    for (const entry of LINKED) {
      rmSync(join(this.dir, entry), { force: true });
      symlinkSync(join(code, entry), join(this.dir, entry));
    }
  }

  writeVariables(text: string) {
    rmSync(this.envsDir, { recursive: true, force: true });
    cpSync(join(ENVS, "common"), join(this.envsDir, "common"), { recursive: true });
    writeFileSync(join(this.envsDir, `${this.name}.tfvars${isJson(text) ? ".json" : ""}`), text);
  }

  /** Runs the app as `cdktf synth` would, without the seconds that the CLI takes to load. */
  async synth() {
    const { app } = JSON.parse(readFileSync(join(this.dir, "cdktf.json"), "utf8"));
    const { output } = await must(run("sh", ["-c", app], { cwd: this.dir, env: this.env }));
    const stack: Values = JSON.parse(readFileSync(join(this.stackDir, "cdk.tf.json"), "utf8"));
    return { stack, output: output.replaceAll(`${this.envsDir}/`, "") };
  }

  writeStackFile(name: string, content: Values) {
    writeFileSync(join(this.stackDir, name), JSON.stringify(content));
  }
}

/** The text of a variables file in envs/. */
export const shippedVariables = (name: string) => readFileSync(join(ENVS, `${name}.tfvars`), "utf8");
