import { Construct } from "constructs";
import { filterValues, fromKeys, sortedUnique } from "../core/collections";
import { addressOf, Moves, type Move } from "./blocks";
import { EACH_VALUE, forEach } from "./meta-arguments";
import { Preflight } from "./preflight";
import { releasedNames, UNGUARDED, type Protected, type Protection } from "./protection";
import { TerraformData, type TerraformDataArguments } from "./providers/terraform-data";

/**
 * Guards fail a plan that would destroy a resource. Each guard is a `terraform_data` twin that has `prevent_destroy`,
 * so that one instance can be released while the resource keeps its address and its place in the destroy order.
 *
 * A guard protects only what is in the state, so its block stays when it has no instances and when protection is off.
 */

function guardBlock(scope: Construct, id: string, args: TerraformDataArguments, protection: Protection): TerraformData {
  return new TerraformData(scope, id, args, { lifecycle: { preventDestroy: protection.enabled ?? true } });
}

/** Moves a name's twin to an address with no configuration, where nothing prevents its destruction. */
function release(block: TerraformData, key: string): Move {
  return { key, from: addressOf(block), to: `${addressOf(block)}_released` };
}

interface Guarded extends Protected {
  readonly kind: "node" | "volume";
}

export interface NameGuardProps extends Guarded {
  /** The names that users know the resources by: `wn-01` or `wn-01/data`. */
  readonly names: readonly string[];
  /**
   * A hint for the guard's address, which is the only part of Terraform's error that can tell the user what to do.
   * @default until_listed_in_remove_nodes
   */
  readonly releasedBy?: string;
  /** Whether every resource of the stack waits for the guard. @default true */
  readonly precedesAll?: boolean;
}

/**
 * Fails any plan that drops a name, unless `remove` lists it. The guarded resources must depend on this guard, so that
 * it is in the state before any of them exists, and is part of every run that targets them.
 */
export class NameGuard extends Construct {
  readonly resource: TerraformData;

  constructor(
    scope: Construct,
    id: string,
    { kind, names, protection = {}, releasedBy, precedesAll = true }: NameGuardProps,
  ) {
    super(scope, `${id}_${releasedBy ?? "until_listed_in_remove_nodes"}`);
    this.resource = forEach(
      guardBlock(this, "Resource", {}, protection),
      fromKeys(sortedUnique(names), () => true),
    );
    if (precedesAll) Preflight.add(this.resource);
    const removed = sortedUnique(releasedNames({ remove: protection.remove }, kind));
    new Moves(
      this,
      "moves",
      removed.filter((name) => !names.includes(name)).map((name) => release(this.resource, name)),
    );
  }
}

export interface GuardProps extends Guarded {
  /** The id of each guarded resource, by the name that users know it by: `wn-01` or `wn-01/data`. */
  readonly ids: Readonly<Record<string, string>>;
}

/**
 * Fails any plan that would replace a resource, unless `rebuild` has its name: the twin is replaced whenever the id
 * changes. A resource whose creation was cut short has no twin yet, so the next run may replace it.
 */
export class Guard extends Construct {
  readonly resource: TerraformData;

  constructor(scope: Construct, id: string, { kind, ids, protection = {} }: GuardProps) {
    super(scope, id);
    const released = sortedUnique(releasedNames(protection, kind));
    const guarded = filterValues(ids, (_, name) => !released.includes(name));
    const rebuilt = filterValues(ids, (_, name) => released.includes(name));
    const twin = { triggers_replace: EACH_VALUE };
    const idle = { ...twin, input: UNGUARDED };
    this.resource = forEach(
      guardBlock(this, "Resource", protection.enabled === false ? idle : twin, protection),
      guarded,
    );

    // A twin released for a rebuild stays in the state, so that it guards again as soon as `rebuild` is emptied.
    if (Object.keys(rebuilt).length > 0) forEach(new TerraformData(this, "rebuilding", idle), rebuilt);
    const [held, free] = [addressOf(this.resource), `${addressOf(this.resource)}_rebuilding`];
    new Moves(this, "moves", [
      ...Object.keys(guarded).map((key) => ({ key, from: free, to: held })),
      ...released.map((key) =>
        Object.hasOwn(rebuilt, key) ? { key, from: held, to: free } : release(this.resource, key),
      ),
    ]);
  }
}
