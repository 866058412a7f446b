import { dnsLabelRule } from "../names";
import { valueAt, type Rule } from "../problems";
import { parsePatch, type ConfigPatch } from "../talos/patches";

export const omniEndpointRule: Rule<string> = (endpoint) =>
  /^https:\/\/[a-z0-9.-]+(:\d+)?\/?$/i.test(endpoint) && URL.canParse(endpoint)
    ? undefined
    : 'write the address of Omni with no path, as in "https://acme.omni.siderolabs.io"';

/** The machine set of the control planes, as Omni names it. */
export const CONTROL_PLANES = "control-planes";

export const workerSetNameRule: Rule<string> = (name) =>
  name === CONTROL_PLANES ? "Omni keeps this name for the control planes; choose another" : dnsLabelRule(name);

/** What Omni refuses in a patch, beyond what no platform takes. */
const OWNED_BY_OMNI = [
  ...["id", "token", "secret", "ca", "acceptedCAs", "serviceAccount"].map((key) => `cluster.${key}`),
  ...["aescbc", "secretbox"].map((cipher) => `cluster.${cipher}EncryptionSecret`),
  ...["token", "ca", "acceptedCAs"].map((key) => `machine.${key}`),
];

const TALOS_API_ROLES = "machine.features.kubernetesTalosAPIAccess.allowedRoles";

export const omniPatchRule: Rule<ConfigPatch> = (patch) => {
  const documents = parsePatch(patch);
  if (typeof documents === "string") return documents;
  const valuesAt = (path: string): unknown[] => documents.map((document) => valueAt(document, path.split(".")));
  const owned = OWNED_BY_OMNI.find((path) => valuesAt(path).some((value) => value !== undefined));
  if (owned) return `remove ${owned}: Omni sets it, and refuses a patch that does`;
  return valuesAt(TALOS_API_ROLES).flat().includes("os:admin")
    ? `remove os:admin from ${TALOS_API_ROLES}: Omni refuses it`
    : undefined;
};
