import { parse } from "@cdktf/hcl2json";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { must, run } from "./process";
import type { Values } from "./stand-in/values";
import { CHECKOUT } from "./tools";

const LINKED = ["main.ts", "lib", "charts", "node_modules", "package.json", "tsconfig.json"];

const isJson = (text: string) => text.trimStart().startsWith("{");

export async function parseVariables(text: string): Promise<Values> {
  return isJson(text) ? JSON.parse(text.trimStart()) : parse("variables.tfvars", text.trimStart());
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
    copyFileSync(join(CHECKOUT, "cdktf.json"), join(dir, "cdktf.json"));
    for (const entry of readdirSync(CHECKOUT)) {
      if (LINKED.includes(entry)) symlinkSync(join(CHECKOUT, entry), join(dir, entry));
    }
  }

  writeVariables(text: string) {
    rmSync(this.envsDir, { recursive: true, force: true });
    mkdirSync(this.envsDir);
    writeFileSync(join(this.envsDir, `${this.name}.tfvars${isJson(text) ? ".json" : ""}`), text);
  }

  /** Runs the app as `cdktf synth` would, without the seconds that the CLI takes to load. */
  async synth() {
    const { app } = JSON.parse(readFileSync(join(this.dir, "cdktf.json"), "utf8"));
    const { output } = await must(run("sh", ["-c", app], { cwd: this.dir, env: this.env }));
    const stack: Values = JSON.parse(readFileSync(join(this.stackDir, "cdk.tf.json"), "utf8"));
    return { stack, output };
  }

  writeStackFile(name: string, content: Values) {
    writeFileSync(join(this.stackDir, name), JSON.stringify(content));
  }
}

/** The text of a variables file in envs/. */
export const shippedVariables = (name: string) => readFileSync(join(CHECKOUT, "envs", `${name}.tfvars`), "utf8");
