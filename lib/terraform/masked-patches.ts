import { TerraformLocal } from "cdktf";
import { Construct } from "constructs";
import { hcl } from "./expressions";
import { condition, type Condition } from "./meta-arguments";

const MASK = "REDACTED";

/** In compact JSON: a key with its colon and any bracket after it, a string, another scalar, or punctuation. */
const TOKEN = String.raw`"(?:[^"\\]|\\.)*"(?::\[?)?|[^"\[\]{},]+|.`;

/**
 * The maps and lists of a machine config that secrets go into. Talos quotes text that it finds in the place of one, so
 * there the mask must be text too. Elsewhere it is null, which Talos takes for a value of any type.
 */
const COLLECTIONS = [
  ...["machine", "cluster", "env", "environment", "extraArgs", "extraKernelArgs", "files", "configFiles"],
  ...["registries", "config", "auth", "tls", "clientIdentity", "inlineManifests", "extraManifestHeaders"],
  ...["encryption", "keys", "static", "wireguard", "peers", "hcloud", "equinixMetal", "serviceAccount"],
];

/** A value that begins with `*` or `!`, which YAML reads as an alias or a tag. */
const ALIAS_OR_TAG = String.raw`(:\s|-\s|[\[,])\s*[*!]`;

const matches = (pattern: string, text: string): string => hcl`can(regex(${pattern}, ${text}))`;

function documentsOf(patch: string): string {
  return hcl`split(${"\n---\n"}, replace(${patch}, ${String.raw`/(?m)^---(\s|$)/`}, ${"\n---\n"}))`;
}

/** An expression for `token` with nothing secret left in it. `previous` is the token before, and `id` is unique. */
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
    // Any other key may be a name that has run into its value.
    [matches(String.raw`:\[?$`, token), hcl`replace(${token}, ${'/^".*"/'}, ${unique})`],
    [matches('^"(kind|apiVersion)":"\\w+"$', `${previous}${token}`), token],
    // Documents of one name could conflict, now that none of them is deleted.
    [matches('^"name":$', previous), unique],
    [matches(`^"(${COLLECTIONS.join("|")})":`, previous), `"${MASK}"`],
    [matches('^"\\w+://', token), hcl`jsonencode(${url})`],
  ];
  return rules.reduceRight((otherwise, [test, result]) => hcl`${test} ? ${result} : ${otherwise}`, "null");
}

/**
 * Copies of secret patches that have the same keys and none of the values. Talos quotes the part of a patch that it
 * refuses, and Terraform cannot hide a provider's error, so Talos is given these first.
 */
export class MaskedPatches extends Construct {
  /** An expression for a list of patches, one for each document. */
  readonly patches: string;
  /** Holds unless a patch cannot be masked, and Talos would quote it. */
  readonly areReadable: Condition;

  /** `secretPatches` is a token for a list of patches. */
  constructor(scope: Construct, id: string, secretPatches: string) {
    super(scope, id);
    // The talos provider takes a path in the place of a patch.
    const texts = new TerraformLocal(
      this,
      "texts",
      hcl`sensitive([for patch in ${secretPatches} : try(file(trimprefix(patch, "@")), patch)])`,
    );
    const [text, document] = [hcl`text`, hcl`document`];
    const decoded = hcl`[for document in flatten([for text in ${texts} : ${documentsOf(text)}]) : try(yamldecode(document), null)]`;
    // A deletion would find nothing to delete, as the masked patches are applied without the others.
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
