import { IPv4 } from "ipaddr.js";
import type { Rule } from "./problems";

export const EVERYWHERE = "0.0.0.0/0";

export function prefixLength(cidr: string): number {
  return IPv4.parseCIDR(cidr)[1];
}

/** Validates an IPv4 range: its prefix length, and that it has the canonical form that AWS and Kubernetes store. */
export function cidrRule(shortest = 0, longest = 32): Rule<string> {
  return (cidr) => {
    if (!IPv4.isValidCIDRFourPartDecimal(cidr)) {
      if (ipRule(cidr)) return "not an IPv4 range; write one such as 10.20.0.0/16";
      return `an address is not a range; add a prefix length, as in ${cidr}/${longest}`;
    }
    const length = prefixLength(cidr);
    const network = `${IPv4.networkAddressFromCIDR(cidr).toString()}/${length}`;
    if (network !== cidr) return `does not start at its range's first address; write ${network}`;
    if (length < shortest || length > longest) return `use a prefix length from /${shortest} to /${longest}`;
    return undefined;
  };
}

export function overlaps(a: string, b: string): boolean {
  const [first, firstLength] = IPv4.parseCIDR(a);
  const [second, secondLength] = IPv4.parseCIDR(b);
  return first.match(second, Math.min(firstLength, secondLength));
}

export function contains(outer: string, inner: string): boolean {
  return prefixLength(outer) <= prefixLength(inner) && overlaps(outer, inner);
}

export function ipNumber(ip: string): number {
  return Buffer.from(IPv4.parse(ip).toByteArray()).readUInt32BE();
}

export function ipOf(number: number): string {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(number);
  return bytes.join(".");
}

/** Returns the `index`th range of prefix length `length` inside `cidr`. */
export function subnet(cidr: string, length: number, index: number): string {
  return `${ipOf(ipNumber(IPv4.networkAddressFromCIDR(cidr).toString()) + index * 2 ** (32 - length))}/${length}`;
}

/** Returns the fewest ranges that cover `cidr` except for `holes`. */
export function without(cidr: string, holes: readonly string[]): string[] {
  if (holes.some((hole) => contains(hole, cidr))) return [];
  if (!holes.some((hole) => overlaps(hole, cidr))) return [cidr];
  return [0, 1].flatMap((half) => without(subnet(cidr, prefixLength(cidr) + 1, half), holes));
}

/** Returns whether a range lies in one that RFC 5737 reserves for examples. */
export function isExampleRange(cidr: string): boolean {
  return ["192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24"].some((range) => contains(range, cidr));
}

/** Rejects link-local, loopback, multicast and "this network" addresses, which no node, pod or service can use. */
function reservedRangeRule(cidr: string): string | undefined {
  const reserved = ["0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/4"].find((range) => overlaps(range, cidr));
  return reserved && `overlaps the reserved range ${reserved}; choose a private range, such as part of 10.0.0.0/8`;
}

/** Validates a range from which machines, pods or Services get their addresses. */
export function assignableRangeRule(shortest: number, longest: number): Rule<string> {
  return (cidr) => cidrRule(shortest, longest)(cidr) ?? reservedRangeRule(cidr);
}

/** Returns the address without its prefix length: `192.168.30.31` for `192.168.30.31/24`. */
export function hostOf(address: string): string {
  return address.replace(/\/.*/, "");
}

/** Returns the subnet of an address: `192.168.30.0/24` for `192.168.30.31/24`. */
export function networkOf(address: string): string {
  return subnet(address, prefixLength(address), 0);
}

/** Returns the netmask of an address: `255.255.255.0` for `192.168.30.31/24`. */
export function netmaskOf(address: string): string {
  return IPv4.subnetMaskFromPrefixLength(prefixLength(address)).toString();
}

/** Returns whether `ip` is in the subnet of `address` and is neither its network nor its broadcast address. */
export function isHostOn(address: string, ip: string): boolean {
  const ends = [IPv4.networkAddressFromCIDR(address), IPv4.broadcastAddressFromCIDR(address)].map(String);
  return contains(address, `${ip}/32`) && !ends.includes(ip);
}

/** Validates one IPv4 address. Leading zeros are rejected, because some tools read them as octal. */
export function ipRule(ip: string): string | undefined {
  return IPv4.isValidFourPartDecimal(ip)
    ? undefined
    : "not an IPv4 address; write one such as 192.168.1.10, with no prefix length or leading zeros";
}

/** Validates an address that a machine on a network can have. */
export function hostIpRule(ip: string): string | undefined {
  return ipRule(ip) ?? reservedRangeRule(`${ip}/32`);
}

/** Validates a machine's address, written with the prefix length of its subnet. */
export function interfaceAddressRule(address: string): string | undefined {
  if (!ipRule(address)) return `add the subnet's prefix length, as in ${address}/24`;
  if (ipRule(hostOf(address)) || !/^[^/]+\/([89]|[12]\d|30)$/.test(address)) {
    return "write an IPv4 address and a prefix length from /8 to /30, as in 192.168.1.10/24, with no leading zeros";
  }
  return isHostOn(address, hostOf(address))
    ? hostIpRule(hostOf(address))
    : "is the first or last address of its subnet, which no machine can have; choose another";
}
