import { looksRandom } from "../../core/concealment";
import { isPlaceholder, isSecretSetting } from "./names";

/** Finds secrets in text of no known format. Each pattern starts at a boundary or is bounded, so long text stays quick. */

/** Secrets that are known by their form, wherever they stand. */
const SECRET_FORMS = [
  /PRIVATE KEY( BLOCK)?-----/,
  /\bAGE-SECRET-KEY-1/,
  // An AWS access key id, and a Google API key.
  /\b(AKIA|ASIA)[A-Z0-9]{16}\b|\bAIza[\w-]{35}/,
  // The tokens of GitHub, GitLab, Slack, Tailscale, Vault and Docker Hub.
  /\b(gh[pousr]_|github_pat_|glpat-|xox[abprs]-|tskey-|hvs\.(?=\w{20})|dckr_pat_)[\w-]{16}/,
  // A JSON web token.
  /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8}/,
  // A Proxmox API token.
  /@[\w.-]{1,64}![\w.-]{1,64}=[0-9a-f]{8}-/,
  // Anyone who has the address of a webhook can post to it.
  /hooks\.slack\.com\/services\/\w+\/\w+\/\w{16}|discord(app)?\.com\/api\/webhooks\/\d+\/[\w-]{16}/,
];

/** Each captures a password. */
const LOGINS = [
  // In a URL. Digits before a slash are a port.
  /:\/\/[^\s/:@]{0,256}:(?!\d+[/?#,"']|\$\{\w+\}\/)([^\s@"']{1,256})@/g,
  // In an address with no scheme, as proxies and MySQL take them. An image's digest is no port.
  /(?<![^\s="'])[\w.-]{1,64}:([^\s/:@]{1,256})@(?:tcp\(|(?!sha\d+:)[\w.-]{1,256}:\d)/g,
  // In the arguments of curl, and in a .netrc file.
  /\bcurl\b.{0,256}?\s(?:-u|--user|--proxy-user)[ =]["']?[^\s:]{1,256}:([^\s"']+)/g,
  /\blogin\s+\S{1,256}\s+password\s+(\S+)/g,
];

/** Each captures what is a token if it looks generated: the user of a URL, and an HTTP credential. */
const TOKENS = [/:\/\/([^\s/:@]{1,256})(?::x-oauth-basic|:)?@/g, /\b(?:Bearer|Basic) ([\w+/.=~-]+)/g];

const captures = (text: string, patterns: readonly RegExp[]): string[] =>
  patterns.flatMap((pattern) => [...text.matchAll(pattern)].map((match) => match[1] ?? ""));

export function hasSecretForm(text: string): boolean {
  return (
    SECRET_FORMS.some((form) => form.test(text)) ||
    captures(text, LOGINS).some((password) => password !== "password" && !isPlaceholder(password)) ||
    captures(text, TOKENS).some(looksRandom)
  );
}

const NAME = String.raw`(?<![\w.$-])(?<name>[\w.-]{1,128})`;
const QUOTED = String.raw`\\?"[^"\n]{0,512}"|'[^'\n]{0,512}'`;
const TEMPLATE = String.raw`\{\{.{0,256}?\}\}|\$\([^)]{1,256}\)|\$\{[^}]{1,256}\}`;
const WORD = String.raw`[^\s"',;&]{1,512}`;
const VALUE = `(?<value>${QUOTED}|${TEMPLATE}|(?:Bearer |Basic |Token )?${WORD})`;

/** The ways to give a name a value. Values are only looked ahead to, as one may hold another: `--set=password=...`. */
const SETTINGS = [
  // Environment variables, flags, queries and connection strings, then TOML and INI.
  String.raw`${NAME}=(?!=)(?=${VALUE})`,
  String.raw`${NAME}["']?[ \t]+=[ \t]*(?!=)(?=${VALUE})`,
  // Headers, and JSON or YAML that does not parse. In a sentence, more words would follow the value.
  String.raw`${NAME}\\?["']?:(?:[ \t]+|(?=\\?["']))(?=${VALUE}[ \t]*(?:$|[,;}#"']))`,
  String.raw`(?<![\w-])(?<name>--[\w.-]{1,128})[ \t]+(?![-<>|\\])(?=${VALUE})`,
  String.raw`<(?<name>[\w.-]{1,128})>(?<value>[^<]{1,512})</`,
].map((source) => new RegExp(source, "gm"));

/** As `token=blue:NoSchedule`, whose key is the user's own word. */
const TAINT = /:(NoSchedule|PreferNoSchedule|NoExecute)$/;

/** The names of the settings in text that are given a secret. */
export function secretSettingsIn(text: string): string[] {
  return SETTINGS.flatMap((pattern) => [...text.matchAll(pattern)]).flatMap(({ groups }) => {
    const { name = "", value = "" } = groups ?? {};
    const unquoted = value.replace(/^\\?["']|\\?["']$/g, "");
    return !TAINT.test(unquoted) && isSecretSetting(name, unquoted) ? [name.replace(/^-+/, "")] : [];
  });
}

/** What the base64 in text decodes to, where that is text too. Talos and Kubernetes keep keys and whole files so. */
export function decodedParts(text: string): string[] {
  const unwrapped = text.replace(/(?<=[\w+/]{60})\s+(?=[\w+/=]+$)/gm, "");
  return (unwrapped.match(/[A-Za-z0-9+/]{12,}/g) ?? [])
    .map((encoded) => Buffer.from(encoded, "base64").toString())
    .filter((decoded) => !/[^\P{Cc}\t\r\n]|\uFFFD/u.test(decoded));
}
