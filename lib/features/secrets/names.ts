import { looksRandom } from "../../core/concealment";

/** Normalizes a name, so that `clientSecret`, `CLIENT_SECRET` and `--client-secret` all become `client_secret`. */
function snakeCase(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "_")
    .replace(/^_|_(\d+|b64|base64|value|data)?$/g, "");
}

const anyOf = (words: string): string => `(${words.replaceAll(" ", "|")})`;

const SECRET_KEYS = anyOf(
  "secret access account api auth private encryption customer shared licen[sc]e signing master setup routing",
);
const SECRET_SECRETS = anyOf("client encryption jwt shared cookie session signing app api hmac oauth consumer");

/** The names of settings that hold a secret, whatever the value looks like. */
const SECRET_NAME = new RegExp(
  `(pass(word|wd|_?phrase)|token|join_?config|${SECRET_KEYS}_?key|${SECRET_SECRETS}_?secret|(^|_)psk|(?<!^|proxy|cgi)_(pass|pwd))$`,
);

/** The names that may hold a secret, but also a Secret's name, a label key or a mode. The value decides which. */
const SECRET_OR_NAME = /(secrets?|credentials?)$/;
const SECRET_IF_RANDOM = /(^|_)(keys?|auth|authorization|pass|pwd|passwords|tokens|salt|sig|signature|cookie)$/;
const PUBLIC_KEY = /(public|pub|host|authorized|site|ssh|gpg|kms|cache)_keys?$/;

const KUBERNETES_NAME = /^([a-z0-9.-]+\/)?[a-z0-9.-]+$/;

/** The values that are not secrets: on/off switches, placeholders, and references to a secret stored elsewhere. */
const NO_SECRET = [
  /^(|true|false|yes|no|on|off|null|nil|none|auto|enabled?|disabled?|required|optional|[01~*|>-])$/i,
  /^(\$\([^)]+\)|\$\{[^}]+\}|\$[A-Z_][A-Z\d_]*|\{\{.*\}\}|<[\w -]+>|%%\w+%%|\*+|\.{3})$/,
  /^(arn:aws|(https?|file|op|awskms|gcpkms):\/\/|ref\+\w+:\/\/|vault:|os\.environ\/|env:[A-Z_]+$|ENC\[)/,
];

const FILE_PATH = /^[.~]{0,2}(\/[\w.-]+){2,}$/;

export function isPlaceholder(value: string): boolean {
  const text = value.trim().replace(/^(Bearer|Basic) /, "");
  return NO_SECRET.some((pattern) => pattern.test(text)) || (FILE_PATH.test(text) && !looksRandom(text));
}

/** The context of a setting in a map. A setting found in plain text has no such context. */
export interface Surroundings {
  /** The name of the map that holds the setting. */
  readonly parent?: string;
  /** All the settings of the map that holds the setting. */
  readonly siblings?: Readonly<Record<string, unknown>>;
}

const NAMES_A_SECRET = /(^|_)existing_|secret_(name|ref|key_ref|keys)$/;

/** The answers of `namesASecret`, which each entry of a large map would otherwise work out again. */
const answers = new WeakMap<object, boolean>();

function namesASecret(map: Readonly<Record<string, unknown>>): boolean {
  const answer =
    answers.get(map) ??
    Object.entries(map).some(([key, item]) => item && /(existing_secret|secret_name)$/.test(snakeCase(key)));
  answers.set(map, answer);
  return answer;
}

/** Returns whether a value, such as that of `existingSecretKey`, only names a Kubernetes Secret or one of its keys. */
function isReference(name: string, value: string, { parent = "", siblings = {} }: Surroundings): boolean {
  if (!/^[\w.-]+$/.test(value) || looksRandom(value)) return false;
  if (NAMES_A_SECRET.test(name) || NAMES_A_SECRET.test(snakeCase(parent))) return true;
  if (!name.endsWith("key")) return false;
  const isKeyName = /^([a-z]+_)*(password|token|key|secret|id|credentials)$/.test(snakeCase(value));
  return (
    isKeyName || (name.endsWith("secret_key") && (namesASecret(siblings) || /(password|token)_secret_key$/.test(name)))
  );
}

/** The names of maps whose keys the user chooses freely, as in the label `token = "blue"`. */
const FREE_KEYS = /(tags|labels|annotations|selector|taints)$/i;

export function isSecretSetting(key: string, value: string, surroundings: Surroundings = {}): boolean {
  const name = snakeCase(key);
  const isSecretName = SECRET_NAME.test(name);
  const isAmbiguous = SECRET_OR_NAME.test(name) || (SECRET_IF_RANDOM.test(name) && !PUBLIC_KEY.test(name));
  if (!(isSecretName || isAmbiguous) || isPlaceholder(value) || isReference(name, value, surroundings)) return false;
  if (FREE_KEYS.test(surroundings.parent ?? ""))
    return isSecretName && (name.endsWith("password") || looksRandom(value));
  if (isSecretName) return true;
  if (/authorization$/.test(name) && /^(Bearer|Basic|Token) \S+$/i.test(value)) return true;
  // A value with whitespace may be a document, which the caller searches for secrets separately.
  if (/\s/.test(value.trim())) return false;
  return looksRandom(value) || (/secret$/.test(name) && !KUBERNETES_NAME.test(value));
}
