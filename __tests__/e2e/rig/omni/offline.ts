/** What omnictl does with no server: the real program if PROGRAMS_DIR has it, otherwise a stand-in. */
import { mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { must, run } from "../process";
import { findProgram } from "../programs";
import { configDocuments } from "../talos/cluster";
import { ConfigGenerator } from "../talos/generator";
import { configOf, readTemplate } from "./files";

const FORBIDDEN_FIELDS = [
  ...["clusterName", "id", "controlPlane.endpoint", "token", "secret", "ca", "acceptedCAs", "serviceAccount"]
    .concat("aescbcEncryptionSecret", "secretboxEncryptionSecret")
    .map((key) => `cluster.${key}`),
  ...["token", "ca", "type", "install.extensions", "acceptedCAs"].map((key) => `machine.${key}`),
];
const ROLES = "machine.features.kubernetesTalosAPIAccess.allowedRoles";

function validatePatch(patch: string) {
  for (const document of configDocuments(patch)) {
    const at = (path: string) => path.split(".").reduce((value: any, key) => value?.[key], document);
    const field = FORBIDDEN_FIELDS.find((path) => at(path) !== undefined);
    if (field) throw new Error(`overriding "${field}" is not allowed in the config patch`);
    if (at(ROLES)?.includes("os:admin")) throw new Error(`element "os:admin" is not allowed in field "${ROLES}"`);
  }
}

export async function standInValidate(file: string) {
  const template = readTemplate(readFileSync(file, "utf8"));
  const generator = new ConfigGenerator();
  for (const set of template.sets) {
    for (const { inline } of set.patches) validatePatch(inline);
    await configOf(generator, template, set);
  }
}

export async function realValidate(file: string) {
  await must(run(findProgram("omnictl")!, ["cluster", "template", "validate", "--file", file]));
}

export const validateTemplate = (file: string) => (findProgram("omnictl") ? realValidate : standInValidate)(file);

/**
 * Throws unless the real omnictl accepts a command line. Its key cannot be decoded, so it stops once it has parsed its
 * arguments, before it connects to anything. With no key it would connect to its default endpoint.
 */
export async function parseWithReal(args: string[], cwd?: string) {
  // omnictl writes a default config at its first start, and calls may overlap.
  const env = { HOME: mkdtempSync(join(tmpdir(), "omnictl-")), OMNI_SERVICE_ACCOUNT_KEY: "!" };
  const { ok, output } = await run(findProgram("omnictl")!, args, { cwd, env });
  if (!ok && !output.includes("illegal base64 data")) throw new Error(output.trim());
}
