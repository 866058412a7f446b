import { finding, type Finding } from "./findings";
import type { Resource } from "./resource";

/** A test of whether destroying a network resource breaks connectivity. */
type Test = (resource: Resource, all: readonly Resource[]) => boolean;

const always: Test = () => true;

/** Allows a zone's subnet, route table or NAT gateway to be deleted if others stay and no route still uses it. */
const unlessOthersStay: Test = (resource, all) =>
  resource.action === "replace" ||
  !all.some(({ type, stays }) => type === resource.type && stays) ||
  all.some((other) => other.type === "aws_route" && other.stays && routesTo(other, resource));

const routesTo = (route: Resource, gateway: Resource): boolean =>
  gateway.before("id") !== undefined && route.after("nat_gateway_id") === gateway.before("id");

/** Returns the test for a route or association, which is safe to remove only with its route table or subnet. */
const unlessDeletedWith =
  (attribute: string): Test =>
  (resource, all) => {
    const id = resource.before(attribute);
    return !all.some((other) => id && other.action === "delete" && other.before("id") === id);
  };

const each = (types: string, test: Test): [string, Test][] => types.split(" ").map((type) => [type, test]);

export const NETWORK_TYPES: ReadonlyMap<string, Test> = new Map([
  ...each("aws_vpc aws_vpc_ipv4_cidr_block_association aws_vpc_endpoint aws_vpc_peering_connection", always),
  ...each("aws_internet_gateway aws_internet_gateway_attachment aws_egress_only_internet_gateway", always),
  ...each("aws_ec2_transit_gateway aws_ec2_transit_gateway_vpc_attachment aws_vpn_connection aws_vpn_gateway", always),
  ...each("azurerm_virtual_network azurerm_subnet azurerm_nat_gateway", always),
  ...each("proxmox_virtual_environment_network_linux_bridge proxmox_virtual_environment_network_linux_vlan", always),
  ...each("aws_subnet aws_nat_gateway aws_route_table", unlessOthersStay),
  ["aws_route", unlessDeletedWith("route_table_id")],
  ["aws_route_table_association", unlessDeletedWith("subnet_id")],
]);

export function assessNetwork(resource: Resource, all: readonly Resource[]): Finding | undefined {
  const cutsOff = resource.isDestroyed && NETWORK_TYPES.get(resource.type);
  if (!cutsOff) return undefined;
  return cutsOff(resource, all)
    ? finding(resource, resource.reference, "What uses this part of the network is cut off.", "Outage")
    : finding(resource, resource.reference);
}
