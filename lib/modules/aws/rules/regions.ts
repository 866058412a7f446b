import { patternRule, type Rule } from "../../../core/problems";

export const regionRule = patternRule(/^[a-z]{2,4}(-[a-z]+)+-\d+$/, "not an AWS region; write one such as eu-west-1");

/** The address plan has room for eight zones. No region has more than six. */
export const ZONE_LETTERS = "abcdefgh";

export const zoneRule: Rule<string> = (zone) =>
  !regionRule(zone.slice(0, -1)) && ZONE_LETTERS.includes(zone.slice(-1))
    ? undefined
    : "not an availability zone; write a region and a letter from a to h, as in eu-west-1a";

export function regionOf(zone: string): string {
  return zone.slice(0, -1);
}

/** Returns a rule that accepts only the zones that the network covers. */
export function listedZoneRule(zones: readonly string[]): Rule<string> {
  return (zone) =>
    zones.includes(zone)
      ? undefined
      : `${zone} is not among the cluster's zones; add it there, or use ${zones.join(", ")}`;
}

export function partitionOf(region: string): string {
  if (region.startsWith("cn-")) return "aws-cn";
  if (region.startsWith("us-gov-")) return "aws-us-gov";
  return region.startsWith("eusc-") ? "aws-eusc" : "aws";
}

export const cloudFrontRegionRule: Rule<string> = (region) =>
  partitionOf(region) === "aws"
    ? undefined
    : "the issuer is served by CloudFront, which this partition cannot use for it";
