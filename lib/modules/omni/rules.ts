import { dnsLabelRule } from "../../core/names";
import type { Rule } from "../../core/problems";
import { hasToken, NEEDED_AT_SYNTH } from "../../core/tokens";
import { parsePatch, valuesAt, type ConfigPatch } from "../talos/config-patch";

export const omniEndpointRule: Rule<string> = (endpoint) =>
  /^https:\/\/[a-z0-9.-]+(:\d+)?\/?$/i.test(endpoint) && URL.canParse(endpoint)
    ? undefined
    : 'write the address of Omni with no path, as in "https://acme.omni.siderolabs.io"';

/** The machine set of the control planes, as Omni names it. */
export const CONTROL_PLANES = "control-planes";

export const workerSetNameRule: Rule<string> = (name) =>
  name === CONTROL_PLANES ? "Omni keeps this name for the control planes; choose another" : dnsLabelRule(name);

/** The settings that Omni rejects in a patch, in addition to those that are rejected on every platform. */
const OWNED_BY_OMNI = [
  ...["id", "token", "secret", "ca", "acceptedCAs", "serviceAccount"].map((key) => `cluster.${key}`),
  ...["aescbc", "secretbox"].map((cipher) => `cluster.${cipher}EncryptionSecret`),
  ...["token", "ca", "acceptedCAs"].map((key) => `machine.${key}`),
];

const TALOS_API_ROLES = "machine.features.kubernetesTalosAPIAccess.allowedRoles";

export const omniPatchRule: Rule<ConfigPatch> = (patch) => {
  // The patch goes into a file that synth writes.
  if (hasToken(JSON.stringify(patch))) return NEEDED_AT_SYNTH;
  const documents = parsePatch(patch);
  if (typeof documents === "string") return documents;
  const owned = OWNED_BY_OMNI.find((setting) => valuesAt(patch, setting).length > 0);
  if (owned) return `remove ${owned}: Omni sets it, and refuses a patch that does`;
  return valuesAt(patch, TALOS_API_ROLES).flat().includes("os:admin")
    ? `remove os:admin from ${TALOS_API_ROLES}: Omni refuses it`
    : undefined;
};
