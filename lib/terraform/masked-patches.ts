import { TerraformLocal } from "cdktf";
import { Construct } from "constructs";
import { hcl } from "./expressions";
import { condition, type Condition } from "./meta-arguments";

const MASK = "REDACTED";

/** Matches a token of compact JSON: a key with its colon and any `[`, a string, another scalar, or punctuation. */
const TOKEN = String.raw`"(?:[^"\\]|\\.)*"(?::\[?)?|[^"\[\]{},]+|.`;

/**
 * The maps and lists of a machine config that can hold secrets. Talos quotes a string that it finds in place of one, so
 * the mask for these keys is a string too. Elsewhere the mask is null, which Talos accepts for any type.
 */
const COLLECTIONS = [
  ...["machine", "cluster", "env", "environment", "extraArgs", "extraKernelArgs", "files", "configFiles"],
  ...["registries", "config", "auth", "tls", "clientIdentity", "inlineManifests", "extraManifestHeaders"],
  ...["encryption", "keys", "static", "wireguard", "peers", "hcloud", "equinixMetal", "serviceAccount"],
];

/** Matches a value that begins with `*` or `!`, which YAML reads as an alias or a tag. */
const ALIAS_OR_TAG = String.raw`(:\s|-\s|[\[,])\s*[*!]`;

const matches = (pattern: string, text: string): string => hcl`can(regex(${pattern}, ${text}))`;

function documentsOf(patch: string): string {
  return hcl`split(${"\n---\n"}, replace(${patch}, ${String.raw`/(?m)^---(\s|$)/`}, ${"\n---\n"}))`;
}

/** Returns an expression for `token` with its secrets masked. `previous` is the token before it, and `id` is unique. */
function maskedToken(token: string, previous: string, id: string): string {
  const unique = hcl`format(${`"${MASK}-%s"`}, ${id})`;
  // Talos quotes a URL that it cannot parse. With each word and number replaced, it parses or fails as before.
  const url = [
    ["/%[0-9A-Fa-f]{2}/", ""],
    ["/[0-9]+/", "1"],
    [String.raw`/[\pL\pN_]*[\pL_][\pL\pN_]*/`, "a"],
  ].reduce((text, [from, to]) => hcl`replace(${text}, ${from}, ${to})`, hcl`try(tostring(jsondecode(${token})), "")`);
  const rules = [
    [matches(String.raw`^([\[\]{},]|null|"[\w./-]+":\[?)$`, token), token],
    // Any other key is masked, because it may be a name that was joined to its value by mistake.
    [matches(String.raw`:\[?$`, token), hcl`replace(${token}, ${'/^".*"/'}, ${unique})`],
    [matches('^"(kind|apiVersion)":"\\w+"$', `${previous}${token}`), token],
    // Names are made unique, because documents of the same name could conflict when deletions are left out.
    [matches('^"name":$', previous), unique],
    [matches(`^"(${COLLECTIONS.join("|")})":`, previous), `"${MASK}"`],
    [matches('^"\\w+://', token), hcl`jsonencode(${url})`],
  ];
  return rules.reduceRight((otherwise, [test, result]) => hcl`${test} ? ${result} : ${otherwise}`, "null");
}

/**
 * Copies of secret patches that have the same keys and none of the values. Talos quotes the part of a patch that it
 * rejects, and Terraform cannot hide a provider's error, so Talos validates these copies first.
 */
export class MaskedPatches extends Construct {
  /** An expression for a list of patches, one for each document. */
  readonly patches: string;
  /** A condition that fails if a patch cannot be masked and Talos would quote it in an error. */
  readonly areReadable: Condition;

  /** `secretPatches` is a token for a list of patches. */
  constructor(scope: Construct, id: string, secretPatches: string) {
    super(scope, id);
    // The talos provider also accepts a file's path in place of a patch.
    const texts = new TerraformLocal(
      this,
      "texts",
      hcl`sensitive([for patch in ${secretPatches} : try(file(trimprefix(patch, "@")), patch)])`,
    );
    const [text, document] = [hcl`text`, hcl`document`];
    const decoded = hcl`[for document in flatten([for text in ${texts} : ${documentsOf(text)}]) : try(yamldecode(document), null)]`;
    // Deletions are dropped, as the masked patches are applied without the others and would find nothing to delete.
    const json = hcl`replace(replace(jsonencode(document), ${'{"$patch":"delete"}'}, "null"), ${'"$patch":"delete",'}, "")`;
    const tokens = new TerraformLocal(
      this,
      "tokens",
      hcl`[for document in ${decoded} : try(regexall(${TOKEN}, ${json}), []) if can(keys(document)) && !can(document["$patch"])]`,
    );
    const masked = maskedToken(hcl`token`, hcl`tokens[max(place - 1, 0)]`, hcl`format("%d-%d", index, place)`);
    const patches = hcl`[for index, tokens in ${tokens} : join("", [for place, token in tokens : ${masked}]) if length(tokens) > 0]`;
    this.patches = hcl`${new TerraformLocal(this, "patches", patches)}`;

    // Talos quotes a single word, which it takes for a path, and an alias that has no anchor in any of the documents.
    const isWord = matches(String.raw`^[^\s@\[{]\S*$`, text);
    const isUndecodable = hcl`anytrue([for document in ${documentsOf(text)} : !can(yamldecode(document)) && ${matches(ALIAS_OR_TAG, document)}])`;
    const hasAnchor = matches(String.raw`:\s+&[\w-]+\s[\s\S]*\n---`, text);
    const unreadable = new TerraformLocal(
      this,
      "unreadable",
      hcl`nonsensitive(sensitive([for index, text in ${texts} : index + 1 if ${isWord} || (${isUndecodable} && !${hasAnchor})]))`,
    );
    this.areReadable = condition(
      hcl`length(${unreadable}) == 0`,
      `Secret patch number ${hcl`join(", ", ${unreadable})`} is not a YAML mapping. Write the patch itself, and put quotes around a value that begins with * or !.`,
    );
  }
}
