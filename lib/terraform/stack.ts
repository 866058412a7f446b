import { TerraformElement, TerraformOutput, TerraformStack, Token, Tokenization, type TerraformProvider } from "cdktf";
import type { Construct, Node } from "constructs";
import { stackClaim, type Claim } from "../core/claims";
import { isMap } from "../core/collections";
import { TERRAFORM_VERSION } from "../core/versions";
import { Backend, backendSettings, stateClaim, type BackendSettings } from "./backend";
import { resolving } from "./expressions";
import { checkStack, claimInApp } from "./stack-checks";

export interface ClusterStackProps {
  /** @default local state, in terraform.<stack>.tfstate at the project's root */
  readonly backend?: BackendSettings;
  /** What no other stack of the app may have, besides this one's name and state. @default nothing */
  readonly claims?: readonly Claim[];
  /** The name of the stack in messages about its claims, such as its variables file. @default its id */
  readonly source?: string;
}

/** Matches a token in text, and a number token that has been turned into text. */
const TOKEN_TEXT = /TfToken\[|e\+\d{3}/;

/** Collects the parts of a block that are or hold tokens. */
function gatherTokens(value: unknown, found: Set<unknown>): void {
  if (typeof value === "string") {
    if (TOKEN_TEXT.test(value)) found.add(value);
  } else if (isMap(value) && typeof value.resolve !== "function") {
    for (const key in value) {
      if (TOKEN_TEXT.test(key)) found.add(value);
      else if (value[key]) gatherTokens(value[key], found);
    }
  } else if (Token.isUnresolved(value)) {
    found.add(value);
  } else if (Array.isArray(value)) {
    for (const item of value) gatherTokens(item, found);
  }
}

/** A stack whose output can be committed and read: no hashes in addresses and no path of the machine that made it. */
export class ClusterStack extends TerraformStack {
  private readonly pathsByAddress = new Map<string, string>();

  constructor(scope: Construct, id: string, props: ClusterStackProps = {}) {
    const { backend = backendSettings(id), source = id, claims = [] } = props;
    claimInApp(scope, source, [stackClaim("its name", id), stateClaim(backend), ...claims]);
    super(scope, id);
    checkStack(this);
    new Backend(this, backend);
    this.addOverride("terraform.required_version", TERRAFORM_VERSION);
  }

  /** Sets a provider's version constraint, in place of the exact version that a prebuilt binding asks for. */
  constrain(provider: TerraformProvider, version: string): void {
    this.addOverride(`terraform.required_providers.${provider.terraformResourceType}.version`, version);
  }

  /** Adds an output that `terraform output NAME` finds. */
  output(name: string, description: string, value: unknown, sensitive?: true): void {
    new TerraformOutput(this, name, { description, value, sensitive });
  }

  /** Finds references to other stacks by resolving each token once. CDKTF would resolve every value of every block. */
  override prepareStack(): void {
    const tokens = new Set<unknown>();
    for (const child of this.node.findAll()) {
      if (TerraformElement.isTerraformElement(child)) gatherTokens(child.toTerraform(), tokens);
    }
    const options = resolving(this, true);
    for (const token of tokens) Tokenization.resolve(token, options);
  }

  /** Joins the construct path below the stack with underscores. A construct's main child, `Resource`, adds nothing. */
  protected override allocateLogicalId(element: TerraformElement | Node): string {
    const node = "node" in element ? element.node : element;
    const id = node.scopes
      .slice(this.node.scopes.length)
      .map((scope) => scope.node.id)
      .filter((part, index) => index === 0 || part !== "Resource")
      .join("_")
      .replace(/[^\w-]/g, "-");
    // CDKTF would merge two blocks of one address without a word.
    const address = `${"terraformResourceType" in element ? String(element.terraformResourceType) : ""}.${id}`;
    const taken = this.pathsByAddress.get(address) ?? node.path;
    if (taken !== node.path) throw new Error(`${node.path} and ${taken} would share the id ${id}; rename one of them`);
    this.pathsByAddress.set(address, node.path);
    return id;
  }
}
