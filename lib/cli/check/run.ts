import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { defaultEnvsDir } from "../../config/files";
import { parseVariables } from "../../config/read";
import { compareNames, listed } from "../../core/collections";
import { InputError } from "../../core/problems";
import { minorOf } from "../../core/versions";
import { printWarnings } from "../../core/warnings";
import { platformNamed, type Environment } from "../../platforms";
import type { TalosClusterSpec } from "../../spec/cluster";
import { loadAllEnvironments, loadEnvironment } from "../environment";
import { mapInParallel } from "../programs";
import { wantedConfigs } from "./configs";
import { Talosctl } from "./talosctl";

export interface CheckOptions {
  readonly envs?: string;
}

const SECRET_PATCHES = "TF_VAR_secret_config_patches";

/** Returns the secret patches that a deploy from this shell would apply. */
async function secretPatches(): Promise<string[]> {
  const text = process.env[SECRET_PATCHES];
  if (!text) return [];
  const { raw, problems } = await parseVariables(`patches = ${text}`, "hcl");
  if (problems.length === 0 && Array.isArray(raw?.patches)) return raw.patches.map(String);
  throw new InputError([`${SECRET_PATCHES}: not a list of patches; write it as docs/variables-files.md shows`]);
}

/** Returns one line for each fault, with the nodes and pools that have it. */
async function checkEnvironment(
  environment: Environment,
  start: () => ReturnType<typeof Talosctl.start>,
): Promise<string[]> {
  const { name } = environment;
  const machines = platformNamed(environment.platform).machines?.(environment.spec);
  if (!machines) {
    console.log(`${name}: has no Talos nodes`);
    return [];
  }
  const spec = environment.spec as TalosClusterSpec;
  const [{ talosctl, minor }, secret] = await Promise.all([start(), secretPatches()]);
  const wanted = minorOf(spec.talos.talosVersion);
  if (minor !== wanted) {
    const risk =
      compareNames(minor, wanted) < 0 ? "refuse settings that are newer" : "accept settings that the nodes lack";
    console.error(
      `warning: ${name}: runs Talos ${wanted}, and talosctl ${minor} may ${risk}; install talosctl ${wanted}`,
    );
  }
  const configs = wantedConfigs(machines);
  const faults = await mapInParallel(configs, availableParallelism(), async (config) => {
    const faultsWith = (more: readonly string[]): Promise<string[]> =>
      talosctl.faultsOf(spec, machines.platform, { ...config, patches: [...config.patches, ...more] });
    const found = await faultsWith(secret);
    if (found.length === 0 || secret.length === 0) return found;
    // Talos quotes what it cannot read, so only the faults that remain without the secret patches are shown.
    const plain = await faultsWith([]);
    return plain.length > 0
      ? plain
      : [`a patch in ${SECRET_PATCHES} makes it invalid; Talos's reason could quote a secret`];
  });
  const users = new Map<string, string[]>();
  for (const [index, config] of configs.entries()) {
    const fault = faults[index]?.join("\n  ");
    if (fault) users.set(fault, [...(users.get(fault) ?? []), ...config.users]);
  }
  if (users.size === 0) console.log(`${name}: valid for ${listed(configs.flatMap((config) => config.users))}`);
  return [...users].map(([fault, names]) => `${name}: Talos refuses the config of ${listed(names)}:\n  ${fault}`);
}

export async function runCheck(names: readonly string[], { envs = defaultEnvsDir() }: CheckOptions): Promise<void> {
  const environments = await (names.length > 0
    ? Promise.all(names.map((name) => loadEnvironment(name, envs)))
    : loadAllEnvironments(envs));
  printWarnings(environments);
  const scratch = mkdtempSync(join(tmpdir(), "clusters-check-"));
  let started: ReturnType<typeof Talosctl.start> | undefined;
  const errors: string[] = [];
  try {
    for (const environment of environments) {
      errors.push(...(await checkEnvironment(environment, () => (started ??= Talosctl.start(scratch)))));
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  if (errors.length > 0) throw new InputError(errors);
}
