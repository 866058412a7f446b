import { resolve } from "node:path";
import { shellWord } from "../../core/shell";
import type { EnvironmentOptions } from "../arguments";
import { findDeployment } from "../live/connect";
import { fetchCredentials } from "../live/credentials";
import { privateFolder, writePrivately } from "../live/private-files";

/** Prints nothing but shell commands, so that its output can be given to `eval`. */
export async function runCredentials(env: string, options: EnvironmentOptions): Promise<void> {
  const deployment = await findDeployment(env, options);
  const credentials = await fetchCredentials(deployment, true);
  const folder = privateFolder(deployment.name);
  const exports = Object.entries(credentials).map(([name, text]: [string, string]) => {
    writePrivately(resolve(folder, name), text);
    return `export ${name.toUpperCase()}=${shellWord(resolve(folder, name))}`;
  });
  console.log(exports.join("\n"));
}
