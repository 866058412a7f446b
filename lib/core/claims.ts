/** A name or resource outside Terraform's state that only one environment may use. */
export interface Claim {
  /** The variable to change when two environments collide. */
  readonly variable: string;
  /** A description that is equal exactly when two environments collide, as in `the queue demo-events in eu-west-1`. */
  readonly what: string;
  /** The claim's scope, such as an AWS account. Claims that have different values for one key do not collide. */
  readonly within?: Readonly<Record<string, string | undefined>>;
}

/** The name is lowercased, because folders that differ only in case are the same folder on macOS and Windows. */
export function stackClaim(variable: string, name: string): Claim {
  return { variable, what: `the stack ${name.toLowerCase()}` };
}

function areApart(a: Claim, b: Claim): boolean {
  return Object.entries(a.within ?? {}).some(([key, value]) => value && b.within?.[key] && b.within[key] !== value);
}

/** The claims of a set of environments. */
export class Claims {
  private readonly holders = new Map<string, { source: string; claim: Claim }[]>();

  /** Records the claims of the environment from `source`, and returns a line for each that collides. */
  add(source: string, claims: readonly Claim[]): string[] {
    return claims.flatMap((claim) => {
      const earlier = this.holders.get(claim.what) ?? [];
      this.holders.set(claim.what, [...earlier, { source, claim }]);
      const rival = earlier.find((holder) => !areApart(holder.claim, claim));
      const elsewhere = claim.within ? ", or state a different account in each" : "";
      return rival
        ? `${source}: ${claim.variable}: ${rival.source} also has ${claim.what}; change one of them${elsewhere}`
        : [];
    });
  }
}
