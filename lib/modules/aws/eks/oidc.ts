import { EksIdentityProviderConfig } from "@cdktf/provider-aws/lib/eks-identity-provider-config";
import { Construct } from "constructs";
import { OIDC_PREFIX, oidcProblems, withClaims, type OidcSettings } from "../../../core/oidc";
import { dependenciesOf } from "../../../terraform/across-stacks";
import { literal } from "../../../terraform/expressions";
import type { Dependent } from "../../../terraform/meta-arguments";
import { checkProps } from "../../../terraform/props";
import { serviceTags } from "../identity";
import type { EksCluster } from "./cluster";

export interface EksOidcProps extends OidcSettings, Dependent {
  readonly cluster: EksCluster;
}

/** Makes an EKS cluster accept the tokens of an OpenID Connect provider. */
export class EksOidc extends Construct {
  readonly resource: EksIdentityProviderConfig;

  constructor(scope: Construct, id: string, props: EksOidcProps) {
    super(scope, id);
    checkProps(this, props, oidcProblems(props));
    const { issuerUrl, clientId, usernameClaim, groupsClaim } = withClaims(props);
    this.resource = new EksIdentityProviderConfig(this, "Resource", {
      clusterName: props.cluster.resource.name,
      oidc: {
        ...literal({ issuerUrl, clientId, usernameClaim, groupsClaim }),
        identityProviderConfigName: "oidc",
        usernamePrefix: OIDC_PREFIX,
        groupsPrefix: OIDC_PREFIX,
      },
      tags: serviceTags(props.cluster.props),
      dependsOn: dependenciesOf(this, props.dependsOn),
    });
  }
}
