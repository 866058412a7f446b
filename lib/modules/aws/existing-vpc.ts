import { DataAwsEip } from "@cdktf/provider-aws/lib/data-aws-eip";
import { DataAwsNatGateway } from "@cdktf/provider-aws/lib/data-aws-nat-gateway";
import { DataAwsNatGateways } from "@cdktf/provider-aws/lib/data-aws-nat-gateways";
import { DataAwsSubnets } from "@cdktf/provider-aws/lib/data-aws-subnets";
import { DataAwsVpc } from "@cdktf/provider-aws/lib/data-aws-vpc";
import { TerraformLocal } from "cdktf";
import { Construct } from "constructs";
import { prefixLength } from "../../core/cidr";
import { fromKeys } from "../../core/collections";
import { exported } from "../../terraform/across-stacks";
import { PlanWarning } from "../../terraform/blocks";
import { hcl } from "../../terraform/expressions";
import { condition, EACH_KEY, forEach } from "../../terraform/meta-arguments";
import type { VpcLayout } from "./vpc";

/** The settings of a VPC that is managed outside this stack. */
export interface ExistingVpcSettings {
  readonly vpcId: string;
  /** One private subnet in each of the cluster's zones, in any order. Each needs a route to the internet. */
  readonly privateSubnetIds: readonly string[];
  /** One public subnet in each zone. Only a public load balancer needs them. @default none */
  readonly publicSubnetIds?: readonly string[];
  /**
   * The public source ranges of the private subnets' internet traffic.
   * @default the addresses of the VPC's NAT gateways
   */
  readonly egressCidrs?: readonly string[];
}

export interface ExistingVpcProps extends ExistingVpcSettings {
  readonly zones: readonly string[];
  /** The cluster's own ranges, which the VPC must not overlap. */
  readonly clusterCidrs: readonly string[];
}

const ADVICE = "State the VPC's egress ranges (existing_vpc.egress_cidrs), or use an internal load balancer.";

/** Returns an expression for whether no VPC range overlaps `cidr`, by comparing both at the shorter prefix length. */
function clearOf(cidr: string): string {
  const length = hcl`min(${prefixLength(cidr)}, split("/", range)[1])`;
  const start = (range: string): string => hcl`cidrhost(format("%s/%d", split("/", ${range})[0], ${length}), 0)`;
  return hcl`alltrue([for range in self.cidr_block_associations[*].cidr_block : ${start(hcl`range`)} != ${start(cidr)}])`;
}

/** Reads an existing VPC and its subnets without creating, changing or tagging anything. */
export class ExistingVpc extends Construct implements VpcLayout {
  readonly vpcId: string;
  readonly privateSubnetIds: Readonly<Record<string, string>>;
  readonly publicSubnetIds: Readonly<Record<string, string>>;
  readonly internetAccess = [];
  readonly routing = [];
  private foundEgress?: string;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: ExistingVpcProps,
  ) {
    super(scope, id);
    const postcondition = [
      condition(
        hcl`self.enable_dns_support`,
        `${props.vpcId} has DNS resolution turned off, and nodes need it. Turn it on.`,
      ),
      ...props.clusterCidrs.map((cidr) =>
        condition(
          clearOf(cidr),
          `${props.vpcId} overlaps the cluster's range ${cidr}. Change that range, or choose another VPC.`,
        ),
      ),
    ];
    this.vpcId = new DataAwsVpc(this, "Resource", { id: props.vpcId, lifecycle: { postcondition } }).id;
    const onlyPublic = props.privateSubnetIds.length === 0 && Boolean(props.publicSubnetIds?.length);
    this.privateSubnetIds = onlyPublic ? {} : this.subnetsByZone("private", props.privateSubnetIds);
    this.publicSubnetIds = props.publicSubnetIds?.length ? this.subnetsByZone("public", props.publicSubnetIds) : {};
  }

  /** The egress ranges, looked up on first use because a VPC with an internal load balancer needs no NAT gateway. */
  get egressCidrs(): string {
    const { egressCidrs } = this.props;
    return (this.foundEgress ??= egressCidrs
      ? hcl`{ for range in toset(${egressCidrs}) : range => range }`
      : this.natAddresses());
  }

  private natAddresses(): string {
    const found = new DataAwsNatGateways(this, "nat_ids", {
      vpcId: this.props.vpcId,
      filter: [{ name: "state", values: ["available"] }],
      lifecycle: {
        postcondition: [
          condition(
            hcl`length(self.ids) > 0`,
            `${this.props.vpcId} has no NAT gateway, so the address that nodes reach their own endpoint from is unknown. ${ADVICE}`,
          ),
        ],
      },
    });
    const hasFixedAddresses = condition(
      hcl`!contains([self.auto_provision_zones, self.auto_scaling_ips], "enabled")`,
      `${EACH_KEY} is a regional NAT gateway that adds addresses by itself, and the load balancer would refuse a node that came from a new one. ${ADVICE}`,
    );
    const all = forEach(
      new DataAwsNatGateway(this, "nat", { id: EACH_KEY, lifecycle: { postcondition: [hasFixedAddresses] } }),
      hcl`toset(${found}.ids)`,
    );
    const gateways = new TerraformLocal(
      this,
      "public_nat",
      hcl`{ for id, gateway in ${all} : id => gateway if gateway.connectivity_type == "public" }`,
    );
    const noneIsPublic = `${this.props.vpcId} has only private NAT gateways, so the load balancer admits its nodes only if they come from an admin range. ${ADVICE}`;
    new PlanWarning(this, "egress_is_known", condition(hcl`length(${gateways}) > 0`, noneIsPublic));

    // The provider returns null for attributes that apply only to the other kind of gateway (zonal or regional).
    const listed = (attribute: string): string =>
      hcl`flatten([for gateway in ${gateways} : gateway[${attribute}] if gateway[${attribute}] != null])`;
    const secondaries = forEach(
      new DataAwsEip(this, "nat_secondary", { id: EACH_KEY }),
      hcl`toset(${listed("secondary_allocation_ids")})`,
    );
    const addresses = [
      hcl`{ for id, gateway in ${gateways} : id => gateway.public_ip if gateway.availability_mode != "regional" }`,
      hcl`{ for id, address in ${secondaries} : id => address.public_ip }`,
      hcl`{ for address in ${listed("regional_nat_gateway_address")} : address.allocation_id => address.public_ip if address.status == "succeeded" }`,
    ];
    return hcl`{ for id, address in merge(${addresses}...) : id => format("%s/32", address) }`;
  }

  private subnetsByZone(tier: string, ids: readonly string[]): Record<string, string> {
    const { vpcId, zones } = this.props;
    const found = new DataAwsSubnets(this, tier, {
      filter: [
        { name: "vpc-id", values: [vpcId] },
        { name: "subnet-id", values: [...ids] },
        { name: "availability-zone", values: [EACH_KEY] },
      ],
      lifecycle: {
        postcondition: [
          condition(
            hcl`length(self.ids) == 1`,
            `${hcl`length(self.ids)`} of the ${tier} subnets listed are in ${EACH_KEY} of ${vpcId}. List exactly one for each zone.`,
          ),
        ],
      },
    });
    forEach(found, hcl`toset(${zones})`);
    return fromKeys(zones, (zone) => exported(this, `${tier}_${zone}`, hcl`one(${found}[${zone}].ids)`));
  }
}
