import { Testing } from "cdktf";
import { createStack, InputError, loadEnvironments } from "../../lib";
import { folderWith } from "./folders";
import { Template } from "./template";
import { AWS } from "./variables";

/** Files by their path in the environments folder. An object is written as JSON. */
export type Files = Record<string, string | object>;

export function envsFolder(files: Files) {
  const texts = Object.entries(files).map(([name, content]) => [
    name,
    typeof content === "string" ? content : JSON.stringify(content),
  ]);
  return folderWith(Object.fromEntries(texts));
}

/** Loads a folder's first environment. The messages' paths are relative to the folder. */
export async function loaded(files: Files) {
  const dir = envsFolder(files);
  const relative = (lines: readonly string[]) => lines.map((line) => line.replaceAll(`${dir}/`, ""));
  try {
    const environment = (await loadEnvironments(dir))[0]!;
    return {
      errors: [],
      warnings: relative(environment.warnings),
      variables: environment.variables as any,
      synth: () => Template.of(createStack(Testing.app(), environment)),
    };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { errors: relative(error.lines) };
  }
}

/** An environment in HCL that gets its required variables from a shared file. */
export const overAws = (text: string): Files => ({
  "env.tfvars": `extends = ["common/aws.tfvars.json"]\n${text}`,
  "common/aws.tfvars.json": AWS,
});
