import { dnsLabelRule } from "./names";
import { patternRule, problem, type Problem, type Rule } from "./problems";

export const KUBERNETES_API_PORT = 6443;

/** Where an issuer of tokens serves its discovery document, and where the API server serves its public keys. */
export const DISCOVERY_PATH = "/.well-known/openid-configuration";
export const KEYS_PATH = "/openid/v1/jwks";

export const CNIS = ["cilium", "flannel", "none"] as const;
export type Cni = (typeof CNIS)[number];

export const DEFAULT_POD_CIDR = "10.244.0.0/16";
export const DEFAULT_SERVICE_CIDR = "10.96.0.0/12";

export const TAINT_EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute"] as const;

export interface Taint {
  readonly key: string;
  /** @default empty */
  readonly value?: string;
  readonly effect: (typeof TAINT_EFFECTS)[number];
}

const NAME = /^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;
const NAME_FORM =
  "up to 63 letters, digits, hyphens, dots and underscores, beginning and ending with a letter or digit";

/** Validates the name of an object such as a Secret or a ServiceAccount. */
export const objectNameRule: Rule<string> = (name) =>
  name.length <= 253 && name.split(".").every((part) => /^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/.test(part))
    ? undefined
    : "use lower-case letters, digits, hyphens and dots, beginning and ending with a letter or digit";

export const labelKeyRule: Rule<string> = (key) => {
  const slash = key.indexOf("/");
  const prefixIsValid = slash < 0 || (slash <= 253 && !key.slice(0, slash).split(".").some(dnsLabelRule));
  return prefixIsValid && NAME.test(key.slice(slash + 1))
    ? undefined
    : `Kubernetes refuses the key "${key}"; after an optional DNS prefix and a slash, use ${NAME_FORM}`;
};

export const labelValueRule = patternRule(
  new RegExp(`^$|${NAME.source}`),
  `Kubernetes refuses the value; use ${NAME_FORM}`,
);

/** The labels of Kubernetes' own that NodeRestriction lets a worker set, besides those under two prefixes. */
const PLACE_LABEL =
  /^((topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)|kubernetes\.io\/(hostname|arch|os)|beta\.kubernetes\.io\/(arch|os|instance-type))$/;

/** Validates the key of a label that a worker gives itself. */
export const kubeletLabelRule: Rule<string> = (key) =>
  /(^|\.)(kubernetes|k8s)\.io\//.test(key) &&
  !/(^|\.)(node|kubelet)\.kubernetes\.io\//.test(key) &&
  !PLACE_LABEL.test(key)
    ? "a worker may not give itself this label; use node.kubernetes.io/ or a prefix of your own"
    : undefined;

const poolLabelRule: Rule<string> = (key) =>
  PLACE_LABEL.test(key)
    ? "Kubernetes sets this label from the instance; use a prefix of your own"
    : kubeletLabelRule(key);

/** Validates labels. `keyRule` says which keys the node may set, and defaults to the rule for a pool's instances. */
export function nodeLabelProblems(labels: Readonly<Record<string, string>>, keyRule = poolLabelRule): Problem[] {
  return Object.entries(labels).flatMap(([key, value]) =>
    problem([key], labelKeyRule(key) ?? keyRule(key) ?? labelValueRule(value)),
  );
}

/** Parses a taint in kubectl's format: `key=value:Effect` or `key:Effect`. */
export function parseTaint(text: string): Taint | undefined {
  const [, key, value = "", written] = /^([^=:]+)(?:=([^=:]*))?:(\w+)$/.exec(text) ?? [];
  const effect = TAINT_EFFECTS.find((known) => known === written);
  return key && effect ? { key, value, effect } : undefined;
}

export function formatTaint({ key, value, effect }: Taint): string {
  return `${key}${value ? `=${value}` : ""}:${effect}`;
}

export function taintRule({ key, value = "" }: Taint): string | undefined {
  return labelKeyRule(key) ?? labelValueRule(value);
}

/** An API server's URL and an administrator's credentials for it, in PEM. */
export interface KubernetesAccess {
  readonly host: string;
  readonly caCertificate: string;
  readonly clientCertificate: string;
  readonly clientKey: string;
}
