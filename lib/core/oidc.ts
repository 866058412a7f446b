import { isExampleHost } from "./names";
import { eachField, eachItem, patternRule, warning, type Problem } from "./problems";

/** The OpenID Connect provider that people sign in with. */
export interface OidcSettings {
  /** The provider's URL, exactly as its tokens' `iss` claim has it. */
  readonly issuerUrl: string;
  readonly clientId: string;
  /** @default email */
  readonly usernameClaim?: string;
  /** @default groups */
  readonly groupsClaim?: string;
  /** The provider's groups whose members administer the cluster. @default none */
  readonly adminGroups?: readonly string[];
  /** The scopes that a client asks for besides `openid`. @default email */
  readonly scopes?: readonly string[];
}

/** Begins each user and group from the provider, so that none can pass for one of Kubernetes, such as `system:masters`. */
export const OIDC_PREFIX = "oidc:";

export function withClaims<T extends OidcSettings>(settings: T): T & { usernameClaim: string; groupsClaim: string } {
  const { usernameClaim = "email", groupsClaim = "groups" } = settings;
  return { ...settings, usernameClaim, groupsClaim };
}

function issuerRule(url: string): string | undefined {
  if (!/^https:\/\/[^\s?#@$]+$/.test(url) || !URL.canParse(url)) {
    return 'write the https:// address that is in the tokens\' iss claim, as in "https://login.corp.net/realms/main"';
  }
  return url.includes("/.well-known/")
    ? "this is the discovery document; end the address before /.well-known"
    : undefined;
}

/** The kubelet would expand `$(NAME)` in a flag of the API server. */
const wordRule = patternRule(/^(?!.*\$[($])[!-~]+$/, "write it as your provider shows it, with no spaces");

const groupRule = patternRule(/^\S(.*\S)?$/, "write the group as the token has it, with no space at either end");

export function oidcProblems(settings: OidcSettings): Problem[] {
  const { issuerUrl, clientId, usernameClaim, groupsClaim, adminGroups = [], scopes } = withClaims(settings);
  const badIssuer = issuerRule(issuerUrl);
  return [
    ...eachField({
      issuerUrl: badIssuer,
      clientId: wordRule(clientId),
      usernameClaim: wordRule(usernameClaim),
      groupsClaim: wordRule(groupsClaim),
    }),
    ...warning(
      ["issuerUrl"],
      !badIssuer && isExampleHost(new URL(issuerUrl).hostname) && "this is an example name; use your provider's",
    ),
    ...eachItem(["adminGroups"], adminGroups, groupRule),
    ...warning(
      ["adminGroups"],
      adminGroups.some((group) => group.startsWith(OIDC_PREFIX)) &&
        `"${OIDC_PREFIX}" is put before each group for you; write the group as the token has it`,
    ),
    ...eachItem(["scopes"], scopes, wordRule),
  ];
}
