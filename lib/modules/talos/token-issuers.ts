import { Construct } from "constructs";
import { LISTED_FLAGS_SINCE, takesListedFlags } from "../../core/versions";
import { hcl, literal } from "../../terraform/expressions";
import { condition } from "../../terraform/meta-arguments";
import { TerraformData } from "../../terraform/providers/terraform-data";
import { patchText } from "./config-patch";
import { issuerPatch } from "./workload-patches";

/** Stands for Talos's default issuer, the cluster's endpoint, in a list of issuers. */
const DEFAULT_ISSUER = "endpoint";

/** Stands for the issuers in a generated config, because the talos provider cannot read a flag that is a list. */
const PLACEHOLDER = "cdktf-clusters-token-issuers";

const isDefault = (issuers: string): string => hcl`length(${issuers}) == 1 && ${issuers}[0] == ${DEFAULT_ISSUER}`;

/** Returns an expression for text that changes with a list of issuers, and is empty for Talos's default. */
export function issuerSuffix(issuers: string): string {
  return hcl`${isDefault(issuers)} ? "" : jsonencode(${issuers})`;
}

/** Returns an expression for a control plane's patches, given a list of issuers. Talos's default needs none. */
export function issuerPatches(issuers: string): string {
  const patch = patchText(issuerPatch(PLACEHOLDER));
  return hcl`${isDefault(issuers)} ? [] : [${patch}]`;
}

/** Returns an expression for the API server's flag as YAML, given a list of issuers. */
export function issuerFlag(issuers: string, endpoint: string): string {
  const urls = hcl`[for issuer in ${issuers} : issuer == ${DEFAULT_ISSUER} ? ${endpoint} : issuer]`;
  return hcl`length(${issuers}) == 1 ? ${issuers}[0] : jsonencode(${urls})`;
}

/** Completes a config that was generated with `issuerPatches`. `flag` comes from `issuerFlag`. */
export function withIssuers(config: string, flag: unknown): string {
  return hcl`replace(${config}, ${PLACEHOLDER}, ${flag})`;
}

export interface TokenIssuersProps {
  readonly talosVersion: string;
  /** The issuer to sign as. @default the one that the cluster has */
  readonly url?: string;
  /** The issuers that the user's patches set, if there is no `url`. @default none */
  readonly patched?: readonly string[];
  /** Whether to drop the earlier issuers, and with them the tokens of running pods. @default false */
  readonly allowTokenInvalidation?: boolean;
  /** A token for whether the cluster was deployed before it had this construct. @default false */
  readonly isOlderCluster?: string;
}

const ONE_ISSUER =
  "This Talos version gives the API server one issuer, so adding ours would invalidate the token of every running pod. " +
  `Upgrade the cluster to Talos ${LISTED_FLAGS_SINCE} or later first. Or deploy once with allow_token_invalidation = true, and restart every pod as soon as the API server is back.`;

/**
 * Keeps in the state every issuer that a cluster's tokens may have, so that no edit invalidates a token. A stack must
 * have this construct from its first deploy, with or without an issuer.
 *
 * No resource can read its own last value, so two take turns. With a `url`, `earlier` holds still and `all` follows it.
 * Without one, `all` holds still, so the API server keeps its flags, and `earlier` copies it for the next issuer.
 */
export class TokenIssuers extends Construct {
  /** A token for the list of the issuers that the API server accepts. It signs as the first. */
  readonly all: string;
  /** A token for the list of those that the cluster had before `url`. It is known while planning. */
  readonly earlier: string;
  /** Whether a running cluster may be getting a new issuer beside its earlier ones. */
  readonly mayOverlap: boolean;

  constructor(scope: Construct, id: string, props: TokenIssuersProps) {
    super(scope, id);
    const { url, patched = [], allowTokenInvalidation, isOlderCluster = false } = props;
    const held = { lifecycle: { ignoreChanges: ["input"] } };
    const takesSeveral = takesListedFlags(props.talosVersion);
    this.mayOverlap = Boolean(url) && takesSeveral;
    if (!url) {
      this.all = hcl`${new TerraformData(this, "Resource", { input: [DEFAULT_ISSUER] }, held)}.input`;
      const input = patched.length > 0 ? literal(patched) : this.all;
      this.earlier = hcl`${new TerraformData(this, "earlier", { input })}.input`;
      return;
    }
    const postcondition = takesSeveral ? undefined : [condition(hcl`length(self.input) == 0`, ONE_ISSUER)];
    const earlier = allowTokenInvalidation
      ? new TerraformData(this, "earlier", { input: hcl`[]` })
      : new TerraformData(
          this,
          "earlier",
          { input: hcl`${isOlderCluster} ? ${[DEFAULT_ISSUER]} : []` },
          { lifecycle: { ...held.lifecycle, postcondition } },
        );
    this.earlier = hcl`${earlier}.input`;
    this.all = hcl`${new TerraformData(this, "Resource", { input: hcl`concat([${url}], ${this.earlier})` })}.input`;
  }
}
