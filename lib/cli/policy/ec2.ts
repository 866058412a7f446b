import { words } from "../../core/collections";
import type { Statement } from "../../modules/aws/policies/document";
import { volumeKeyStatements } from "../../modules/aws/policies/key";
import { ownershipTagKey } from "../../modules/aws/rules/tags";
import {
  allow,
  getsFirstTag,
  getsOurTag,
  hasOurTag,
  inRegion,
  regionalArn,
  type Needs,
  type NeedsByType,
  type Scope,
} from "./scope";

/** Images and snapshots have no account in their ARNs. */
const arns = (scope: Scope, kinds: string): string[] =>
  words(kinds).map((kind) =>
    regionalArn({ ...scope, account: "*" }, "ec2", kind.includes("*") || kind.includes("/") ? kind : `${kind}/*`),
  );

export function describes(scope: Scope, nouns: string): Statement {
  return inRegion(
    scope,
    "ec2",
    words(nouns)
      .map((noun) => `Describe${noun}`)
      .join(" "),
  );
}

const onOurs = (scope: Scope, names: string): Statement => allow("ec2", names, arns(scope, "*"), hasOurTag(scope));

/** IAM checks a creation against the new resource, and against those that it is placed in. */
function creates(scope: Scope, action: string, kind: string): Statement[] {
  return [
    allow("ec2", action, arns(scope, kind), getsOurTag(scope)),
    allow("ec2", "CreateTags", arns(scope, "*"), { Null: { "ec2:CreateAction": "false" } }),
    onOurs(scope, `${action} CreateTags DeleteTags`),
  ];
}

interface Ec2Type {
  readonly create?: readonly [action: string, kind: string];
  readonly describe: string;
  readonly change: string;
  readonly more?: (scope: Scope) => Statement[];
}

function ec2({ create, describe, change, more }: Ec2Type): Needs {
  return (scope) => [
    describes(scope, describe),
    ...(create ? creates(scope, ...create) : []),
    onOurs(scope, change),
    ...(more?.(scope) ?? []),
  ];
}

/** Auto Scaling and EKS also check that whoever creates a group may launch its instances. */
export function launches(scope: Scope): Statement[] {
  return [
    ...creates(scope, "RunInstances", "instance"),
    allow(
      "ec2",
      "RunInstances",
      arns(scope, "image network-interface security-group snapshot spot-instances-request subnet volume"),
    ),
    ...volumeKeyStatements(scope),
  ];
}

const RULE_CHANGES = `AuthorizeSecurityGroupEgress AuthorizeSecurityGroupIngress ModifySecurityGroupRules
  RevokeSecurityGroupEgress RevokeSecurityGroupIngress`;

const rule = ec2({
  describe: "SecurityGroupRules SecurityGroups",
  change: RULE_CHANGES,
  more: (scope) => [
    // IAM checks the rule's group as well.
    allow("ec2", RULE_CHANGES, arns(scope, "security-group-rule")),
    ...(scope.stack.resource?.aws_eks_cluster
      ? [
          allow("ec2", RULE_CHANGES, arns(scope, "security-group"), {
            StringEquals: { [`aws:ResourceTag/${ownershipTagKey(scope.clusterName)}`]: "owned" },
          }),
        ]
      : []),
  ],
});

/** The provider tags these in a call of their own, after AWS has made them. */
function tagsLater(scope: Scope, kind: string, name: string): Statement {
  const condition = getsFirstTag(scope, { StringLike: { "aws:RequestTag/Name": `${scope.clusterName}-${name}` } });
  return allow("ec2", "CreateTags", arns(scope, kind), condition);
}

export const EC2_NEEDS: NeedsByType = {
  aws_vpc: ec2({
    create: ["CreateVpc", "vpc"],
    describe: "NetworkAcls RouteTables SecurityGroups VpcAttribute Vpcs",
    change: "DeleteVpc ModifyVpcAttribute",
  }),
  aws_subnet: ec2({
    create: ["CreateSubnet", "subnet"],
    describe: "NetworkInterfaces Subnets",
    change: "DeleteSubnet ModifySubnetAttribute",
  }),
  aws_internet_gateway: ec2({
    create: ["CreateInternetGateway", "internet-gateway"],
    describe: "InternetGateways",
    change: "AttachInternetGateway DeleteInternetGateway DetachInternetGateway",
  }),
  aws_eip: ec2({
    create: ["AllocateAddress", "elastic-ip"],
    describe: "Addresses AddressesAttribute",
    change: "ReleaseAddress",
    // The association went with the NAT gateway, so IAM finds no tags for it.
    more: (scope) => [
      allow("ec2", "DisassociateAddress", arns(scope, "*"), {
        StringEqualsIfExists: { "aws:ResourceTag/Cluster": scope.clusterName },
      }),
    ],
  }),
  aws_nat_gateway: ec2({
    create: ["CreateNatGateway", "natgateway"],
    describe: "NatGateways",
    change: "DeleteNatGateway",
  }),
  aws_route_table: ec2({
    create: ["CreateRouteTable", "route-table"],
    describe: "RouteTables",
    change: "DeleteRouteTable",
  }),
  aws_route: ec2({ describe: "RouteTables", change: "CreateRoute DeleteRoute ReplaceRoute" }),
  aws_route_table_association: ec2({
    describe: "RouteTables",
    change: "AssociateRouteTable DisassociateRouteTable ReplaceRouteTableAssociation",
  }),
  aws_vpc_endpoint: ec2({
    create: ["CreateVpcEndpoint", "vpc-endpoint"],
    describe: "NetworkInterfaces PrefixLists VpcEndpoints",
    change: "DeleteVpcEndpoints ModifyVpcEndpoint",
    // Private DNS is a hosted zone of AWS's own.
    more: () => [allow("route53", "AssociateVPCWithHostedZone DisassociateVPCFromHostedZone", "*")],
  }),
  aws_flow_log: ec2({ create: ["CreateFlowLogs", "vpc-flow-log"], describe: "FlowLogs", change: "DeleteFlowLogs" }),
  aws_default_security_group: ec2({
    describe: "SecurityGroups",
    change: "CreateTags DeleteTags RevokeSecurityGroupEgress RevokeSecurityGroupIngress",
    more: (scope) => [tagsLater(scope, "security-group", "default")],
  }),
  aws_security_group: ec2({
    create: ["CreateSecurityGroup", "security-group"],
    describe: "NetworkInterfaces SecurityGroupRules SecurityGroups",
    change: "DeleteSecurityGroup RevokeSecurityGroupEgress RevokeSecurityGroupIngress",
    more: (scope) =>
      scope.existingVpcId ? [allow("ec2", "CreateSecurityGroup", arns(scope, `vpc/${scope.existingVpcId}`))] : [],
  }),
  aws_vpc_security_group_ingress_rule: rule,
  aws_vpc_security_group_egress_rule: rule,
  aws_instance: ec2({
    describe: `IamInstanceProfileAssociations Images InstanceAttribute InstanceCreditSpecifications Instances InstanceTypes
      Tags Volumes Vpcs`,
    change: `ModifyInstanceAttribute ModifyInstanceMetadataOptions ModifyPrivateDnsNameOptions ModifyVolume StartInstances
      StopInstances TerminateInstances`,
    more: (scope) => [
      ...launches(scope),
      tagsLater(scope, "volume", "*-root"),
      describes(scope, "VolumesModifications"),
    ],
  }),
  aws_ebs_volume: ec2({
    create: ["CreateVolume", "volume"],
    describe: "Snapshots Volumes VolumesModifications",
    change: "DeleteVolume ModifyVolume",
    more: (scope) => [...creates(scope, "CreateSnapshot", "snapshot"), ...volumeKeyStatements(scope)],
  }),
  aws_volume_attachment: ec2({ describe: "Instances Volumes", change: "AttachVolume DetachVolume" }),
  aws_launch_template: ec2({
    create: ["CreateLaunchTemplate", "launch-template"],
    describe: "LaunchTemplates LaunchTemplateVersions",
    change: "CreateLaunchTemplateVersion DeleteLaunchTemplate ModifyLaunchTemplate",
  }),
};

const reads =
  (nouns: string): Needs =>
  (scope) => [describes(scope, nouns)];

export const EC2_LOOKUPS: NeedsByType = {
  aws_ami: reads("Images"),
  aws_ami_ids: reads("Images"),
  aws_ebs_volume: reads("Volumes"),
  aws_ebs_volumes: reads("Volumes"),
  aws_ec2_instance_type: reads("InstanceTypes"),
  aws_ec2_instance_type_offerings: reads("InstanceTypeOfferings"),
  aws_eip: reads("Addresses AddressesAttribute"),
  aws_instances: reads("Instances"),
  aws_nat_gateway: reads("NatGateways"),
  aws_nat_gateways: reads("NatGateways"),
  aws_subnets: reads("Subnets"),
  aws_vpc: reads("RouteTables VpcAttribute Vpcs"),
  aws_vpc_endpoint_service: reads("VpcEndpointServices"),
};
