import { TerraformElement } from "cdktf";
import { Construct } from "constructs";
import { filterValues, sortedUnique } from "../core/collections";
import { releasedNames, type Protection } from "../core/protection";
import { EACH_VALUE, forEach } from "./meta-arguments";
import { TerraformData } from "./providers/terraform-data";

export interface GuardProps {
  readonly kind: "node" | "volume";
  /** The id of each guarded resource, by the name that users know it by: `wn-01` or `wn-01/data`. */
  readonly ids: Readonly<Record<string, string>>;
  /** @default on, with nothing released */
  readonly protection?: Protection;
}

/**
 * Fails any plan that would destroy or replace one of a set of resources.
 *
 * Each resource gets a `terraform_data` twin that is replaced whenever its id changes and that carries the
 * `prevent_destroy`. Releasing a name moves only the twin out of the guarded block, so the resource keeps its address
 * and its place in the destroy order. A resource whose creation was cut short has no twin yet, so the next run may
 * replace it.
 */
export class Guard extends Construct {
  /** Absent while protection is off. */
  readonly resource?: TerraformData;

  constructor(scope: Construct, id: string, { kind, ids, protection = {} }: GuardProps) {
    super(scope, id);
    if (protection.enabled === false) return;
    const released = sortedUnique(releasedNames(protection, kind));
    // The block stays when the set is empty: without it, dropping the last name would pass.
    this.resource = forEach(
      new TerraformData(this, "Resource", { triggers_replace: EACH_VALUE }, { lifecycle: { preventDestroy: true } }),
      filterValues(ids, (_, name) => !released.includes(name)),
    );
    if (released.length > 0) new Release(this, "release", this.resource, released);
  }
}

/** Moves instances of a block to an address with no configuration, where nothing prevents their destruction. */
class Release extends TerraformElement {
  constructor(
    scope: Construct,
    id: string,
    private readonly block: TerraformData,
    private readonly names: readonly string[],
  ) {
    super(scope, id);
  }

  override toTerraform(): object {
    const address = `${this.block.terraformResourceType}.${this.block.friendlyUniqueId}`;
    const keys = this.names.map((name) => `[${JSON.stringify(name)}]`);
    return { moved: keys.map((key) => ({ from: `${address}${key}`, to: `${address}_released${key}` })) };
  }
}
