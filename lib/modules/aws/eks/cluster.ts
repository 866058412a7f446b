import { CloudwatchLogGroup } from "@cdktf/provider-aws/lib/cloudwatch-log-group";
import { DataAwsCallerIdentity } from "@cdktf/provider-aws/lib/data-aws-caller-identity";
import { DataAwsIamSessionContext } from "@cdktf/provider-aws/lib/data-aws-iam-session-context";
import { EksAccessEntry } from "@cdktf/provider-aws/lib/eks-access-entry";
import { EksAccessPolicyAssociation } from "@cdktf/provider-aws/lib/eks-access-policy-association";
import { EksCluster as Cluster, type EksClusterVpcConfig } from "@cdktf/provider-aws/lib/eks-cluster";
import type { KmsKey } from "@cdktf/provider-aws/lib/kms-key";
import { SecurityGroup } from "@cdktf/provider-aws/lib/security-group";
import { VpcSecurityGroupIngressRule } from "@cdktf/provider-aws/lib/vpc-security-group-ingress-rule";
import { Token, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { sortedUnique } from "../../../core/collections";
import { eachItem, ifSet, problem, type Problem } from "../../../core/problems";
import { hasToken } from "../../../core/tokens";
import { eksVersionRule, minorOf } from "../../../core/versions";
import { exported } from "../../../terraform/across-stacks";
import { hcl } from "../../../terraform/expressions";
import { Guard } from "../../../terraform/guard";
import { condition, EACH_KEY, forEach, type Condition } from "../../../terraform/meta-arguments";
import { Remembered } from "../../../terraform/pins";
import { checkProps } from "../../../terraform/props";
import { deletionFlag, type Protected } from "../../../terraform/protection";
import { Connections } from "../connections";
import { ec2Tags, identityProblems, serviceTags } from "../identity";
import { addIngressRules } from "../ingress";
import { actions } from "../policies/document";
import { ruleForEach } from "../ranges";
import { Role } from "../role";
import { roleArnRule } from "../rules/account";
import { resourceName } from "../rules/ids";
import { INGRESS_AT_SYNTH, ingressProblems, type WithIngressRules } from "../rules/ingress";
import { DEFAULT_LOG_RETENTION_DAYS, logRetentionRule } from "../rules/logs";
import { sourceRangeRule } from "../rules/network";
import { partitionOf, regionRule } from "../rules/regions";
import type { ClusterIdentity } from "../rules/tags";
import type { VpcLayout } from "../vpc";
import { DeployedCluster } from "./deployed";
import {
  adminArnRule,
  DEFAULT_EKS_SERVICE_CIDR,
  EKS_GROUPS,
  eksAdminRangesRule,
  eksAdminRules,
  eksServiceCidrRule,
  eksZonesRule,
  isPrivateRange,
  PRIVATE_RANGE_PATTERN,
} from "./rules";
import { secretsKeyFor } from "./secrets-key";
import { VersionSupport } from "./support";
import { keepZones } from "./zones";

export interface EksClusterProps extends ClusterIdentity, Protected, WithIngressRules {
  readonly region: string;
  /** The AWS CLI's profile with which `connectHelm` fetches tokens. @default the usual credential chain */
  readonly profile?: string;
  /** The role that the AWS provider assumes. `connectHelm` fetches tokens as this role, which is an admin. @default none */
  readonly assumeRoleArn?: string;
  /** The version, as `1.36`, `v1.36` or `1.36.1`. Raising it by one minor version upgrades the cluster. */
  readonly kubernetesVersion: string;
  /** A VPC with at least two zones. `routing` lists the resources that nodes need in order to reach AWS. */
  readonly vpc: Pick<VpcLayout, "vpcId" | "privateSubnetIds" | "routing">;
  /**
   * The ranges that may reach the Kubernetes API. Private ranges use the private endpoint. Public ranges use the public
   * endpoint, which is disabled if there are none.
   * @default nobody but the nodes
   */
  readonly adminCidrs?: readonly string[];
  /**
   * IAM roles and users that administer the cluster.
   * @default only the one that first deploys it
   */
  readonly adminRoleArns?: readonly string[];
  /** @default 172.20.0.0/16 */
  readonly serviceCidr?: string;
  /** @default 90 */
  readonly logRetentionDays?: number;
}

function clusterProblems(props: EksClusterProps): Problem[] {
  const { adminCidrs = [], adminRoleArns = [], serviceCidr, logRetentionDays } = props;
  return [
    ...identityProblems(props),
    ...problem(["region"], regionRule(props.region)),
    ...problem(["kubernetesVersion"], eksVersionRule(props.kubernetesVersion)),
    ...problem(["vpc", "privateSubnetIds"], eksZonesRule(Object.keys(props.vpc.privateSubnetIds))),
    ...eachItem(["adminCidrs"], adminCidrs, sourceRangeRule),
    ...problem(["adminCidrs"], eksAdminRangesRule(adminCidrs)),
    ...eachItem(["adminRoleArns"], adminRoleArns, adminArnRule),
    ...problem(["serviceCidr"], serviceCidr && eksServiceCidrRule(serviceCidr)),
    ...problem(["logRetentionDays"], logRetentionDays !== undefined && logRetentionRule(logRetentionDays)),
    ...ifSet(["assumeRoleArn"], props.assumeRoleArn, roleArnRule),
    ...ingressProblems(props.securityGroupRules, EKS_GROUPS, eksAdminRules(adminCidrs)),
  ];
}

/** EKS treats an empty list of ranges as open to everyone, so without a public range the endpoint is disabled instead. */
function publicEndpoint(
  adminCidrs: readonly string[],
): Pick<EksClusterVpcConfig, "endpointPublicAccess" | "publicAccessCidrs"> {
  if (!adminCidrs.some(hasToken)) {
    const ranges = adminCidrs.filter((cidr) => !isPrivateRange(cidr));
    return { endpointPublicAccess: ranges.length > 0, publicAccessCidrs: ranges.length > 0 ? ranges : undefined };
  }
  const ranges = hcl`[for range in ${adminCidrs} : range if !can(regex(${PRIVATE_RANGE_PATTERN}, range))]`;
  return {
    endpointPublicAccess: Token.asAny(hcl`length(${ranges}) > 0`),
    publicAccessCidrs: Token.asList(hcl`length(${ranges}) > 0 ? ${ranges} : null`),
  };
}

/** An EKS control plane with its log group, KMS key and administrators. It has no nodes and no add-ons. */
export class EksCluster extends Construct {
  readonly resource: Cluster;
  readonly role: Role;
  /** The cluster's own key. With `kmsKeyArn` it has a `count`, which is zero if the cluster was created with that. */
  readonly secretsKey: KmsKey;
  readonly logGroup: CloudwatchLogGroup;
  readonly deployed: DeployedCluster;
  /** The Kubernetes minor version, such as `1.36`. */
  readonly version: string;
  /** The security group that EKS creates, which the control plane and all nodes share. */
  readonly securityGroupId: string;
  /** The cluster's CA certificate in PEM format. */
  readonly caCertificate: string;
  /** The resources that must exist before an administrator can connect to the API and be authorized. */
  readonly access: readonly ITerraformDependable[];
  /** Opens ports between the nodes and other security groups. */
  readonly connections: Connections;

  constructor(
    scope: Construct,
    id: string,
    readonly props: EksClusterProps,
  ) {
    super(scope, id);
    checkProps(this, props, clusterProblems(props), ["kubernetesVersion", ...INGRESS_AT_SYNTH]);
    const { clusterName, vpc } = props;
    const tags = serviceTags(props);
    const adminCidrs = sortedUnique(props.adminCidrs ?? []);
    this.version = minorOf(props.kubernetesVersion);
    this.deployed = new DeployedCluster(this, "deployed", clusterName);
    const support = new VersionSupport(this, "support", this.version, this.deployed);

    const { own, arn: keyArn } = secretsKeyFor(this, props, this.deployed);
    this.secretsKey = own;
    this.role = new Role(this, "role", {
      ...props,
      name: "eks-cluster-role",
      trust: { Action: actions("sts", "AssumeRole TagSession"), Principal: { Service: "eks.amazonaws.com" } },
    });
    this.role.grantManaged("AmazonEKSClusterPolicy");
    this.role.grant("secrets-key", [
      { Action: actions("kms", "Decrypt DescribeKey Encrypt ListGrants"), Resource: keyArn },
    ]);
    // If EKS created the log group, the group would keep its logs forever and outlive the cluster.
    this.logGroup = new CloudwatchLogGroup(this, "logs", {
      name: `/aws/eks/${clusterName}/cluster`,
      retentionInDays: props.logRetentionDays ?? DEFAULT_LOG_RETENTION_DAYS,
      kmsKeyId: props.kmsKeyArn,
      tags,
    });
    const endpointGroup = new SecurityGroup(this, "endpoint", {
      name: resourceName(clusterName, "endpoint", 255),
      description: "Private endpoint of the Kubernetes API",
      vpcId: vpc.vpcId,
      tags: ec2Tags(props, "endpoint"),
    });

    this.resource = new Cluster(this, "Resource", {
      name: clusterName,
      version: this.version,
      roleArn: this.role.resource.arn,
      accessConfig: { authenticationMode: "API", bootstrapClusterCreatorAdminPermissions: false },
      bootstrapSelfManagedAddons: false,
      deletionProtection: deletionFlag(props.protection),
      enabledClusterLogTypes: ["api", "audit", "authenticator", "controllerManager", "scheduler"],
      encryptionConfig: { resources: ["secrets"], provider: { keyArn } },
      kubernetesNetworkConfig: { serviceIpv4Cidr: props.serviceCidr ?? DEFAULT_EKS_SERVICE_CIDR },
      vpcConfig: {
        subnetIds: keepZones(this, "The EKS control plane", vpc.privateSubnetIds, "Put the zone back.").subnetIds,
        securityGroupIds: [endpointGroup.id],
        endpointPrivateAccess: true,
        ...publicEndpoint(adminCidrs),
      },
      tags,
      dependsOn: [...this.role.attachments, this.logGroup],
      lifecycle: { precondition: [this.oneMinorAtATime(), support.canCreate] },
    });
    this.securityGroupId = this.resource.vpcConfig.clusterSecurityGroupId;
    this.connections = new Connections(this, clusterName, { node: this.securityGroupId });
    this.caCertificate = exported(this, "ca", hcl`base64decode(${this.resource}.certificate_authority[0].data)`);
    this.access = [
      this.admitAdministrators(),
      // A token may be a private range. The rule admits nobody if it is a public one, which cannot reach this endpoint.
      ...ruleForEach(
        adminCidrs.filter((cidr) => hasToken(cidr) || isPrivateRange(cidr)),
        (cidr, name) =>
          new VpcSecurityGroupIngressRule(this, `admin-${name}`, {
            securityGroupId: endpointGroup.id,
            description: `Kubernetes API from admin ${cidr}`,
            ipProtocol: "tcp",
            fromPort: 443,
            toPort: 443,
            cidrIpv4: cidr,
          }),
      ),
      ...addIngressRules(this, props.securityGroupRules, (group) =>
        group === "worker" ? this.securityGroupId : endpointGroup.id,
      ),
    ];
    new Guard(this, "guard", {
      kind: "node",
      ids: { cluster: this.resource.arn, "secrets-key": keyArn },
      protection: { enabled: props.protection?.enabled },
    });
  }

  /** Rejects a skipped minor version or a downgrade at plan time. EKS would reject it only during the apply. */
  private oneMinorAtATime(): Condition {
    const { version } = this;
    const [major, minor] = version.split(".");
    const live = this.deployed.version(version);
    return condition(
      hcl`contains(${[`${major}.${Number(minor) - 1}`, version]}, ${live})`,
      `The cluster runs Kubernetes ${live} and cannot go to ${version}: an upgrade goes up by one minor version. Deploy each version in turn. If EKS has upgraded the cluster by itself, set kubernetes_version to ${live}.`,
    );
  }

  /**
   * Grants admin access. The first deployer stays an administrator, so a colleague's plan shows no change. EKS's own
   * access entry for the creator is disabled, because it would conflict if that role is also listed.
   */
  private admitAdministrators(): EksAccessPolicyAssociation {
    const { adminRoleArns = [], assumeRoleArn, region } = this.props;
    const caller = new DataAwsIamSessionContext(this, "caller", {
      arn: new DataAwsCallerIdentity(this, "session").arn,
    });
    const creator = new Remembered(this, "creator", caller.issuerArn);
    const first = [hcl`${creator}.input`, ...(assumeRoleArn ? [assumeRoleArn] : [])];
    const arns = hcl`toset(concat(${first}, ${sortedUnique(adminRoleArns)}))`;
    const each = { clusterName: this.resource.name, principalArn: EACH_KEY };
    const entries = forEach(new EksAccessEntry(this, "admin", { ...each, tags: serviceTags(this.props) }), arns);
    const permissions = new EksAccessPolicyAssociation(this, "admin_rights", {
      ...each,
      policyArn: `arn:${partitionOf(region)}:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy`,
      accessScope: { type: "cluster" },
      dependsOn: [entries],
    });
    return forEach(permissions, arns);
  }
}
