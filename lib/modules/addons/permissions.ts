import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import type { EksCluster } from "../aws/eks/cluster";
import { PodRole } from "../aws/eks/roles";
import type { Statement } from "../aws/policies/document";
import { withinRegion } from "../aws/policies/remote";
import type { Role } from "../aws/role";
import type { ClusterIdentity } from "../aws/rules/tags";
import { ServiceAccountRole, type ServiceAccountRoleProps } from "../aws/service-account-role";
import { ControllerUser } from "../aws/user";
import { AwsKeySecret } from "./aws-key";
import type { OwnIdentity } from "./pods";
import type { AddonSequence } from "./sequence";

/** The AWS permissions of one controller. */
export interface ControllerPolicy {
  /** The policy, or the IAM user, is called `<cluster>-<name>`. */
  readonly name: string;
  /** The prefix of the Terraform addresses of the controller's own role. @default the name */
  readonly id?: string;
  /** The service account in kube-system that the controller runs as. */
  readonly serviceAccount: string;
  readonly statements: readonly Statement[];
}

export interface Grant {
  /** The props that give a controller's pods the permissions. If none is set, the pods use their node's role. */
  readonly credentials: { readonly identity?: OwnIdentity; readonly key?: AwsKeySecret; readonly roleArn?: string };
  /** The policies, and the bindings that attach them to the pods. Both must exist before the controller starts. */
  readonly policies: readonly ITerraformDependable[];
  readonly bindings: readonly ITerraformDependable[];
}

/** A platform's way to give a controller permissions in AWS. */
export interface Permissions {
  grant(policy: ControllerPolicy): Grant;
}

/** Grants permissions through the control planes' instance role, which controllers on the host network share. */
export class NodeRolePermissions implements Permissions {
  private readonly shared: readonly ITerraformDependable[];

  /** The role may already have some of the policies, which it needs when the user installs the controllers. */
  constructor(private readonly role: Role) {
    this.shared = [...role.attachments];
  }

  grant({ name, statements }: ControllerPolicy): Grant {
    const own = this.role.node.tryFindChild(name) ? [] : [this.role.grant(name, statements)];
    return { credentials: {}, policies: [...this.shared, ...own], bindings: [] };
  }
}

/** Gives each controller its own role, which EKS Pod Identity binds to the controller's service account. */
export class PodIdentityPermissions implements Permissions {
  /** The roles, by the name of their policy. */
  readonly roles: Record<string, PodRole> = {};

  constructor(
    private readonly scope: Construct,
    private readonly cluster: EksCluster,
    private readonly nodeSelector: OwnIdentity["nodeSelector"],
  ) {}

  grant({ name, id = name, serviceAccount, statements }: ControllerPolicy): Grant {
    const role = new PodRole(this.scope, `${id}_role`, { cluster: this.cluster, name: `${serviceAccount}-role` });
    this.roles[name] = role;
    return {
      credentials: { identity: { serviceAccount, nodeSelector: this.nodeSelector } },
      policies: [role.grant(name, statements)],
      bindings: [role.associate(serviceAccount)],
    };
  }
}

/** Gives each controller its own role, which the controller assumes with a token from the cluster's issuer. */
export class WebIdentityPermissions implements Permissions {
  constructor(
    private readonly scope: Construct,
    private readonly cluster: Pick<ServiceAccountRoleProps, keyof ClusterIdentity | "region" | "identity">,
  ) {}

  grant({ name, id = name, serviceAccount, statements }: ControllerPolicy): Grant {
    const account = { namespace: "kube-system", serviceAccount };
    const role = new ServiceAccountRole(this.scope, `${id}_role`, { ...this.cluster, ...account });
    return { credentials: { roleArn: role.resource.arn }, policies: [role.grant(name, statements)], bindings: [] };
  }
}

/** Gives each controller with no other identity the access key of an IAM user that is limited to one region. */
export class AccessKeyPermissions implements Permissions {
  constructor(
    private readonly scope: Construct,
    private readonly cluster: ClusterIdentity & { readonly region: string },
    private readonly sequence: AddonSequence,
  ) {}

  grant({ name, statements }: ControllerPolicy): Grant {
    const { scope, cluster } = this;
    const id = name.replaceAll("-", "_");
    const { key } = new ControllerUser(scope, id, {
      ...cluster,
      name,
      statements: withinRegion(cluster.region, statements),
    });
    const secret = new AwsKeySecret(scope, `${id}_secret`, {
      name: `${name}-aws-key`,
      accessKeyId: key.id,
      secretAccessKey: key.secret,
      dependsOn: this.sequence.installed,
    });
    return { credentials: { key: secret }, policies: [], bindings: [] };
  }
}
