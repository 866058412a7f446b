import { Construct } from "constructs";
import { hcl } from "./expressions";
import { condition, forEach } from "./meta-arguments";
import { Remembered } from "./pins";
import { Preflight } from "./preflight";

export interface CountGuardProps {
  /** A number, or an expression for one that is known while planning. */
  readonly count: number | string;
  /** The highest count that is guarded. A decrease that ends at this count or above is not detected. */
  readonly most: number;
  /** The highest count from which a decrease is allowed in this run: 0 allows no decrease, and `most` allows any. */
  readonly mayFallFrom: number;
  readonly message: string;
  /** Whether every resource of the stack waits for the guard. @default true */
  readonly precedesAll?: boolean;
}

/**
 * Fails a plan, with a custom message, if a count is lower than in the last apply.
 *
 * No expression can read a value that the plan is about to change. Each number therefore has a marker, which is
 * replaced whenever the count crosses it, and which records whether that was a decrease that had not been allowed.
 */
export class CountGuard extends Construct {
  constructor(
    scope: Construct,
    id: string,
    { count, most, mayFallFrom, message, precedesAll = true }: CountGuardProps,
  ) {
    super(scope, id);
    const since = new Remembered(this, "since", hcl`plantimestamp()`);
    const isReached = hcl`${count} >= each.value`;
    const isAccepted = hcl`${isReached} || each.value <= ${mayFallFrom} || ${since}.input == plantimestamp()`;
    const markers = new Remembered(this, "Resource", isAccepted, [condition(hcl`self.input`, message)]);
    markers.addOverride("triggers_replace", isReached);
    forEach(markers, hcl`{for n in range(1, ${most + 1}) : n => n}`);
    if (precedesAll) Preflight.add(markers);
  }
}
