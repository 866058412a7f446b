import { App, Testing } from "cdktf";
import { join } from "node:path";
import { createStack, defineEnvironment, InputError } from "../../lib";
import { readLayers } from "../../lib/config/extends";
import { mergeLayers } from "../../lib/config/layers";
import { VARIABLE_SHAPES } from "../../lib/platforms";
import { Template } from "./template";

export const ENVS = join(__dirname, "../../envs");

/** A shipped environment's variables as plain values. */
export async function shipped(name: string) {
  return mergeLayers(await readLayers(join(ENVS, `${name}.tfvars`)), VARIABLE_SHAPES).raw;
}

/** The least that `platform = "aws"` needs, with nothing to warn about. */
export const AWS = {
  cluster_name: "test",
  environment: "dev",
  region: "eu-west-1",
  availability_zones: ["eu-west-1a", "eu-west-1b", "eu-west-1c"],
  talos_version: "v1.12.11",
  kubernetes_version: "1.34.1",
  allowed_admin_cidrs: ["192.168.7.0/24"],
  backend: { s3: { bucket: "state" } },
};

export function synth(variables: object, name = "test") {
  const app: App = Testing.app({ stubVersion: true });
  return Template.of(createStack(app, defineEnvironment(name, { ...variables })));
}

/** The lines of the refusal, without the environment's name. Empty if the variables are accepted. */
export function errors(variables: object) {
  try {
    defineEnvironment("test", { ...variables });
    return [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.lines.map((line) => line.replace("test: ", ""));
  }
}

export function warnings(variables: object) {
  return defineEnvironment("test", { ...variables }).warnings.map((line) => line.replace("test: ", ""));
}
