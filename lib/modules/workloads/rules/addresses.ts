import { cidrRule, hostOf, ipNumber, ipOf, ipRule, isHostOn, prefixLength } from "../../../core/cidr";
import { problem, type Problem } from "../../../core/problems";

/** The first and the last address of a range, as numbers. */
type Span = readonly [first: number, last: number];

/** Parses one address, a CIDR range, or `first-last`. It returns an error message for anything else. */
function spanOf(range: string): Span | string {
  if (range.includes("/")) {
    const first = cidrRule()(range) ?? ipNumber(hostOf(range));
    return typeof first === "string" ? first : [first, first + 2 ** (32 - prefixLength(range)) - 1];
  }
  const [first = "", last = first, ...more] = range.trim().split(/\s*[-–]\s*/);
  if (more.length > 0 || ipRule(first) || ipRule(last)) {
    return 'write an address, a range such as "192.168.30.100-192.168.30.120", or one such as "192.168.30.128/28"';
  }
  return ipNumber(first) > ipNumber(last) ? "ends before it begins; swap the two" : [ipNumber(first), ipNumber(last)];
}

/** Returns valid ranges as the blocks of a Cilium address pool. */
export function addressBlocks(ranges: readonly string[]): { start: string; stop: string }[] {
  const spans = ranges.map(spanOf).filter((span) => typeof span !== "string");
  return spans.map(([first, last]) => ({ start: ipOf(first), stop: ipOf(last) }));
}

export interface Site {
  /** The nodes' subnet. */
  readonly subnet?: string;
  /** What each address in use is, as in `the gateway`, by address. */
  readonly taken?: Readonly<Record<string, string>>;
}

export function addressRangeProblems(ranges: readonly string[], { subnet, taken = {} }: Site = {}): Problem[] {
  const spans = ranges.map(spanOf);
  const verdict = (span: Span, index: number): string | undefined => {
    const meets = ([first, last]: Span): boolean => first <= span[1] && last >= span[0];
    if (subnet && !span.every((end) => isHostOn(subnet, ipOf(end)))) {
      return `is not within the host addresses of ${subnet}, the nodes' subnet, where it is announced; choose free ones there`;
    }
    const used = Object.keys(taken).find((ip) => !ipRule(ip) && meets([ipNumber(ip), ipNumber(ip)]));
    if (used) return `holds ${used}, which is ${taken[used]}; leave that out`;
    const other = spans.slice(0, index).findIndex((each) => typeof each !== "string" && meets(each));
    return other < 0 ? undefined : `overlaps ${ranges[other]}; list each address once`;
  };
  return spans.flatMap((span, index) => problem([index], typeof span === "string" ? span : verdict(span, index)));
}
