/** AWS's default quota of inbound rules for one security group. */
const MOST_RULES = 60;

/** Each admin range takes a rule per API on the load balancer's group, and each NAT gateway takes one. */
export function adminRangeCountRule(ranges: number, zones: number): string | undefined {
  const most = Math.floor((MOST_RULES - zones) / 3);
  return ranges > most
    ? `${ranges} ranges would pass AWS's ${MOST_RULES} rules per security group; merge them into ${most} or fewer`
    : undefined;
}
