import { looksRandom } from "../../core/concealment";
import { isPlaceholder, isSecretSetting } from "./names";

/** The formats that identify a secret anywhere. This file's patterns are anchored or bounded to stay fast. */
const SECRET_FORMS = [
  /PRIVATE KEY( BLOCK)?-----/,
  /\bAGE-SECRET-KEY-1/,
  // This pattern matches an AWS access key id or a Google API key.
  /\b(AKIA|ASIA)[A-Z0-9]{16}\b|\bAIza[\w-]{35}/,
  // This pattern matches the tokens of GitHub, GitLab, Slack, Tailscale, Vault and Docker Hub.
  /\b(gh[pousr]_|github_pat_|glpat-|xox[abprs]-|tskey-|hvs\.(?=\w{20})|dckr_pat_)[\w-]{16}/,
  // This pattern matches a JSON Web Token.
  /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8}/,
  // This pattern matches a Proxmox API token.
  /@[\w.-]{1,64}![\w.-]{1,64}=[0-9a-f]{8}-/,
  // A webhook's URL is a secret, because anyone who has it can post to the webhook.
  /hooks\.slack\.com\/services\/\w+\/\w+\/\w{16}|discord(app)?\.com\/api\/webhooks\/\d+\/[\w-]{16}/,
];

/** The patterns that capture the password of a login. */
const LOGINS = [
  // This pattern matches a login in a URL. Digits before a slash are a port, not a password.
  /:\/\/[^\s/:@]{0,256}:(?!\d+[/?#,"']|\$\{\w+\}\/)([^\s@"']{1,256})@/g,
  // This pattern matches an address without a scheme, as proxies and MySQL use, but not an image digest.
  /(?<![^\s="'])[\w.-]{1,64}:([^\s/:@]{1,256})@(?:tcp\(|(?!sha\d+:)[\w.-]{1,256}:\d)/g,
  // These patterns match a login in the arguments of curl and in a .netrc file.
  /\bcurl\b.{0,256}?\s(?:-u|--user|--proxy-user)[ =]["']?[^\s:]{1,256}:([^\s"']+)/g,
  /\blogin\s+\S{1,256}\s+password\s+(\S+)/g,
];

/** The patterns that capture a URL's user or an HTTP credential, which counts as a token if it looks random. */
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

/** The syntaxes of an assignment. Values are matched by lookahead, as one may hold another: `--set=password=...`. */
const SETTINGS = [
  // The first pattern matches environment variables, flags, queries and connection strings; the second, TOML and INI.
  String.raw`${NAME}=(?!=)(?=${VALUE})`,
  String.raw`${NAME}["']?[ \t]+=[ \t]*(?!=)(?=${VALUE})`,
  // This pattern matches headers and malformed JSON or YAML, but not prose, where more words follow the value.
  String.raw`${NAME}\\?["']?:(?:[ \t]+|(?=\\?["']))(?=${VALUE}[ \t]*(?:$|[,;}#"']))`,
  String.raw`(?<![\w-])(?<name>--[\w.-]{1,128})[ \t]+(?![-<>|\\])(?=${VALUE})`,
  String.raw`<(?<name>[\w.-]{1,128})>(?<value>[^<]{1,512})</`,
].map((source) => new RegExp(source, "gm"));

/** The effect that ends a taint such as `token=blue:NoSchedule`, whose key the user chooses freely. */
const TAINT = /:(NoSchedule|PreferNoSchedule|NoExecute)$/;

/** Returns the names of the settings in plain text that are assigned a secret. */
export function secretSettingsIn(text: string): string[] {
  return SETTINGS.flatMap((pattern) => [...text.matchAll(pattern)]).flatMap(({ groups }) => {
    const { name = "", value = "" } = groups ?? {};
    const unquoted = value.replace(/^\\?["']|\\?["']$/g, "");
    return !TAINT.test(unquoted) && isSecretSetting(name, unquoted) ? [name.replace(/^-+/, "")] : [];
  });
}

/** Returns the base64 parts of a text that decode to text. Talos and Kubernetes store keys and files as base64. */
export function decodedParts(text: string): string[] {
  const unwrapped = text.replace(/(?<=[\w+/]{60})\s+(?=[\w+/=]+$)/gm, "");
  return (unwrapped.match(/[A-Za-z0-9+/]{12,}/g) ?? [])
    .map((encoded) => Buffer.from(encoded, "base64").toString())
    .filter((decoded) => !/[^\P{Cc}\t\r\n]|\uFFFD/u.test(decoded));
}
