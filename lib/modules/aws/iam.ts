import type { IamInstanceProfile } from "@cdktf/provider-aws/lib/iam-instance-profile";
import { Construct } from "constructs";
import { byRole, NODE_ROLES, type ByRole } from "../../core/nodes";
import { problem } from "../../core/problems";
import { checkProps } from "../../terraform/props";
import { identityProblems } from "./identity";
import { cloudControllerStatements } from "./policies/cloud-controller";
import { clusterAutoscalerStatements } from "./policies/cluster-autoscaler";
import type { Statement } from "./policies/document";
import { loadBalancerControllerStatements } from "./policies/load-balancer-controller";
import { EC2_TRUST, Role } from "./role";
import { regionRule } from "./rules/regions";
import type { ClusterIdentity } from "./rules/tags";

export interface IamProps extends ClusterIdentity {
  readonly region: string;
  /** @default true */
  readonly cloudController?: boolean;
  /** @default true */
  readonly loadBalancerController?: boolean;
  /** @default false */
  readonly clusterAutoscaler?: boolean;
  /**
   * Additional policies for the control planes, by name. A name such as `cloud-controller` replaces that policy.
   * @default none
   */
  readonly policies?: Readonly<Record<string, readonly Statement[]>>;
  /** Whether to attach the Systems Manager instance policy to both roles. @default false */
  readonly ssm?: boolean;
  /** Whether both roles may pull images from ECR. @default false */
  readonly ecr?: boolean;
}

const ROLE_NAMES: ByRole<string> = { "control-plane": "talos-control-plane-role", worker: "talos-node-role" };

/** A role and an instance profile for control planes, where the controllers run, and another pair for workers. */
export class Iam extends Construct {
  readonly roles: ByRole<Role>;
  readonly instanceProfiles: ByRole<IamInstanceProfile>;
  readonly instanceProfileNames: ByRole<string>;

  constructor(scope: Construct, id: string, props: IamProps) {
    super(scope, id);
    checkProps(
      this,
      props,
      [...identityProblems(props), ...problem(["region"], regionRule(props.region))],
      ["policies.#", "policies.[]"],
    );
    this.roles = byRole((role) => new Role(this, role, { ...props, name: ROLE_NAMES[role], trust: EC2_TRUST }));
    this.instanceProfiles = byRole((role) => this.roles[role].instanceProfile());
    this.instanceProfileNames = byRole((role) => this.instanceProfiles[role].name);

    const policies = {
      "cloud-controller": (props.cloudController ?? true) && cloudControllerStatements(props),
      "load-balancer-controller": (props.loadBalancerController ?? true) && loadBalancerControllerStatements(props),
      "cluster-autoscaler": props.clusterAutoscaler && clusterAutoscalerStatements(props),
      ...props.policies,
    };
    for (const [name, statements] of Object.entries(policies))
      if (statements) this.roles["control-plane"].grant(name, statements);
    if (props.ssm) for (const role of NODE_ROLES) this.roles[role].grantManaged("AmazonSSMManagedInstanceCore");
    if (props.ecr) for (const role of NODE_ROLES) this.roles[role].grantManaged("AmazonEC2ContainerRegistryPullOnly");
  }
}
