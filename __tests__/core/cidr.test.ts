import fc from "fast-check";
import { zoneRanges } from "../../lib/modules/aws/rules/network";
import { cidrRule, contains, overlaps, prefixLength, subnet } from "../../lib/core/cidr";

test.each([
  ["203.0.113.10", "203.0.113.10/32"],
  ["10.0.0.5/16", "write 10.0.0.0/16"],
  ["10.0.0.0/33", "not an IPv4 range"],
  ["010.0.0.0/8", "not an IPv4 range"],
  ["10.0/16", "not an IPv4 range"],
  ["2001:db8::/32", "not an IPv4 range"],
  ["", "not an IPv4 range"],
])("%j is refused with its fix", (cidr, message) => {
  expect(cidrRule()(cidr)).toContain(message);
});

test("ranges overlap when either holds the other", () => {
  expect(overlaps("10.0.0.0/8", "10.244.0.0/16")).toBe(true);
  expect(overlaps("10.100.0.0/16", "10.96.0.0/12")).toBe(true);
  expect(overlaps("10.112.0.0/16", "10.96.0.0/12")).toBe(false);
});

test("a zone's ranges follow from its letter", () => {
  expect(zoneRanges("10.0.0.0/16", "eu-west-1a")).toEqual({ private: "10.0.0.0/20", public: "10.0.128.0/24" });
  expect(zoneRanges("10.0.0.0/16", "us-east-1f")).toEqual({ private: "10.0.80.0/20", public: "10.0.133.0/24" });
});

test("for any VPC, all subnets lie inside it, apart, and large enough for a load balancer", () => {
  const vpcs = fc
    .tuple(fc.integer({ min: 16, max: 23 }), fc.nat(15))
    .map(([length, n]) => subnet("172.16.0.0/12", length, n));
  const holds = fc.property(vpcs, (vpc) => {
    const ranges = [..."abcdefgh"].flatMap((letter) => Object.values(zoneRanges(vpc, `eu-west-1${letter}`)));
    for (const [index, range] of ranges.entries()) {
      expect(cidrRule()(range)).toBeUndefined();
      expect(contains(vpc, range)).toBe(true);
      expect(prefixLength(range)).toBeLessThanOrEqual(27);
      expect(ranges.slice(index + 1).filter((other) => overlaps(range, other))).toEqual([]);
    }
  });
  fc.assert(holds, { seed: 1, numRuns: 40 });
});
