import { DataAwsEksAddonVersion } from "@cdktf/provider-aws/lib/data-aws-eks-addon-version";
import { EksAddon } from "@cdktf/provider-aws/lib/eks-addon";
import { Construct } from "constructs";
import { merged } from "../../../core/collections";
import { problem } from "../../../core/problems";
import { dependenciesOf } from "../../../terraform/across-stacks";
import { hcl, literal } from "../../../terraform/expressions";
import type { Dependent } from "../../../terraform/meta-arguments";
import { Remembered } from "../../../terraform/pins";
import { checkProps } from "../../../terraform/props";
import { serviceTags } from "../identity";
import type { Role } from "../role";
import type { EksCluster } from "./cluster";
import { eksAddonVersionRule, type EksAddonOverrides } from "./rules";

export interface ManagedAddonProps extends Dependent {
  readonly cluster: EksCluster;
  /** The add-on's name in EKS, such as `coredns`. */
  readonly name: string;
  /** The add-on's configuration values. @default none */
  readonly values?: Readonly<Record<string, unknown>>;
  /** The role that the add-on's pods assume through Pod Identity. @default the node's permissions */
  readonly identity?: { readonly serviceAccount: string; readonly role: Role };
  /** @default none */
  readonly overrides?: EksAddonOverrides;
}

/** An add-on that EKS installs. Its version changes when the cluster is upgraded, not when AWS changes its default. */
export class ManagedAddon extends Construct {
  readonly resource: EksAddon;

  constructor(scope: Construct, id: string, props: ManagedAddonProps) {
    super(scope, id);
    const { cluster, name, identity, overrides: { version, values: theirs = {} } = {}, dependsOn = [] } = props;
    checkProps(this, props, problem(["overrides", "version"], version && eksAddonVersionRule(version)));
    const values = merged(props.values ?? {}, theirs);
    this.resource = new EksAddon(this, "Resource", {
      clusterName: cluster.resource.name,
      addonName: name,
      addonVersion: version ?? this.defaultVersion(props),
      configurationValues: Object.keys(values).length > 0 ? literal(JSON.stringify(values)) : undefined,
      podIdentityAssociation: identity && [
        { serviceAccount: identity.serviceAccount, roleArn: identity.role.resource.arn },
      ],
      resolveConflictsOnCreate: "OVERWRITE",
      resolveConflictsOnUpdate: "OVERWRITE",
      tags: serviceTags(cluster.props),
      dependsOn: dependenciesOf(this, [...(identity?.role.attachments ?? []), ...dependsOn]),
    });
  }

  private defaultVersion({ cluster, name }: ManagedAddonProps): string {
    const offered = new DataAwsEksAddonVersion(this, "default", {
      addonName: name,
      kubernetesVersion: cluster.version,
    });
    const kept = new Remembered(this, "version", offered.version);
    kept.addOverride("triggers_replace", cluster.version);
    return hcl`${kept}.input`;
  }
}
