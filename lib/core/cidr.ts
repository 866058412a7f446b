import { IPv4 } from "ipaddr.js";
import type { Rule } from "./problems";

export const EVERYWHERE = "0.0.0.0/0";

export function prefixLength(cidr: string): number {
  return IPv4.parseCIDR(cidr)[1];
}

/** An IPv4 range in the one spelling that AWS and Kubernetes store, with a prefix length within bounds. */
export function cidrRule(shortest = 0, longest = 32): Rule<string> {
  return (cidr) => {
    if (IPv4.isValidFourPartDecimal(cidr))
      return `an address is not a range; add a prefix length, as in ${cidr}/${longest}`;
    if (!IPv4.isValidCIDRFourPartDecimal(cidr)) return "not an IPv4 range; write one such as 10.20.0.0/16";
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

/** The `index`th range of prefix length `length` inside `cidr`. */
export function subnet(cidr: string, length: number, index: number): string {
  const bytes = Buffer.from(IPv4.networkAddressFromCIDR(cidr).toByteArray());
  bytes.writeUInt32BE(bytes.readUInt32BE() + index * 2 ** (32 - length));
  return `${bytes.join(".")}/${length}`;
}

/** True for the ranges that RFC 5737 keeps for examples. */
export function isExampleRange(cidr: string): boolean {
  return ["192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24"].some((range) => contains(range, cidr));
}

/** Link-local, loopback, multicast and "this network" addresses: no node, pod or service can use them. */
export function reservedRangeRule(cidr: string): string | undefined {
  const reserved = ["0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/4"].find((range) => overlaps(range, cidr));
  return reserved && `overlaps the reserved range ${reserved}; choose a private range, such as part of 10.0.0.0/8`;
}
