import { isMap } from "../core/collections";
import type { Path, Problem } from "../core/problems";
import { parsePatch } from "../core/talos/patches";
import type { RawVariables } from "./read";

/** Matched against a key in lower case with its separators removed. */
const SECRET_KEY =
  /(password|passwd|passphrase|token|secretkey|accesskey|accountkey|apikey|privatekey|encryptionkey|customerkey|clientsecret|encryptionsecret|joinconfig)$/;

/** Keys that name a secret in one place only: elsewhere they may name a Kubernetes Secret. */
const SECRET_PATH =
  /^backend\..*(credentials|conn_str|client_key|client_certificate|secret_id|http_auth)$|patches\..*\.(cluster\.secret|auth)$/;

/** A private key, an AWS access key id, a password in a URL, or a join token. */
const SECRET_TEXT = /PRIVATE KEY-----|\b(AKIA|ASIA)[A-Z0-9]{16}\b|:\/\/[^\s/:@]{1,256}:[^\s/@]{1,256}@|jointoken=/;

/** Maps whose keys are the user's own words. */
const FREE_KEYS = /(tags|labels|annotations)$/i;

function isSecret(text: string, path: Path): boolean {
  if (["", "true", "false"].includes(text)) return false;
  const key = String(path.at(-1)).toLowerCase().replace(/[_.-]/g, "");
  const byName = !FREE_KEYS.test(String(path.at(-2))) && (SECRET_KEY.test(key) || SECRET_PATH.test(path.join(".")));
  // Talos keeps its keys as base64 of PEM.
  return byName || SECRET_TEXT.test(text) || Buffer.from(text, "base64").includes("PRIVATE KEY-----");
}

const isPatch = (path: Path): boolean => path.length === 2 && String(path[0]).endsWith("_patches");

function secretPaths(value: unknown, path: Path): Path[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => secretPaths(item, [...path, index]));
  if (isMap(value)) return Object.entries(value).flatMap(([key, item]) => secretPaths(item, [...path, key]));
  if (typeof value !== "string" && typeof value !== "number") return [];
  const inPatch =
    isPatch(path) && typeof value === "string" && secretPaths(parsePatch(value), [...path, "yaml"]).length > 0;
  return inPatch || isSecret(String(value), path) ? [path] : [];
}

function placeFor(variable: string): string {
  if (variable.endsWith("_patches")) return "pass this patch in TF_VAR_secret_config_patches";
  if (variable === "addons") return "put it in a Kubernetes Secret and name that in the values";
  if (variable === "auto_nodes") return "use the provider's TF_VAR_ variables, or name a Secret in credentials_secret";
  if (variable === "backend") return "give it in the backend's own environment variable";
  return `give it in the provider's own environment variable, or as TF_VAR_${variable} where the manual names one`;
}

/** Variables files and synthesized output go into git, so no secret may be in them. */
export function secretProblems(raw: RawVariables): Problem[] {
  return secretPaths(raw, []).map((path) => ({
    path,
    message: `looks like a secret, and would be committed with this file; ${placeFor(String(path[0]))}`,
    conceal: true,
  }));
}
