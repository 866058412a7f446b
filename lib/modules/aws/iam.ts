import type { IamInstanceProfile } from "@cdktf/provider-aws/lib/iam-instance-profile";
import { Construct } from "constructs";
import { regionRule } from "../../core/aws/regions";
import type { ClusterIdentity } from "../../core/aws/tags";
import { byRole, NODE_ROLES, type ByRole } from "../../core/nodes";
import { problem } from "../../core/problems";
import { checkProps } from "../../terraform/props";
import { identityProblems } from "./identity";
import { cloudControllerStatements } from "./policies/cloud-controller";
import { clusterAutoscalerStatements } from "./policies/cluster-autoscaler";
import { loadBalancerControllerStatements } from "./policies/load-balancer-controller";
import { EC2_TRUST, Role } from "./role";

export interface IamProps extends ClusterIdentity {
  readonly region: string;
  /** @default true */
  readonly cloudController?: boolean;
  /** @default true */
  readonly loadBalancerController?: boolean;
  /** @default false */
  readonly clusterAutoscaler?: boolean;
  /**
   * Systems Manager's instance policy, for both roles.
   * @default false
   */
  readonly ssm?: boolean;
}

const ROLE_NAMES: ByRole<string> = { "control-plane": "talos-control-plane-role", worker: "talos-node-role" };

/** A role and an instance profile for control planes, where the controllers run, and another pair for workers. */
export class Iam extends Construct {
  readonly roles: ByRole<Role>;
  readonly instanceProfiles: ByRole<IamInstanceProfile>;
  readonly instanceProfileNames: ByRole<string>;

  constructor(scope: Construct, id: string, props: IamProps) {
    super(scope, id);
    checkProps(this, props, [...identityProblems(props), ...problem(["region"], regionRule(props.region))]);
    this.roles = byRole((role) => new Role(this, role, { ...props, name: ROLE_NAMES[role], trust: EC2_TRUST }));
    this.instanceProfiles = byRole((role) => this.roles[role].instanceProfile());
    this.instanceProfileNames = byRole((role) => this.instanceProfiles[role].name);

    const controllers = this.roles["control-plane"];
    if (props.cloudController ?? true) controllers.grant("cloud-controller", cloudControllerStatements(props));
    if (props.loadBalancerController ?? true) {
      controllers.grant("load-balancer-controller", loadBalancerControllerStatements(props));
    }
    if (props.clusterAutoscaler) controllers.grant("cluster-autoscaler", clusterAutoscalerStatements(props));
    if (props.ssm) for (const role of NODE_ROLES) this.roles[role].grantManaged("AmazonSSMManagedInstanceCore");
  }
}
