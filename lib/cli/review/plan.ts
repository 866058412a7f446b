import { z } from "zod";
import { compareNames, isMap } from "../../core/collections";
import { formatProblem, InputError } from "../../core/problems";
import { Resource, type Action } from "./resource";

export const HOW_TO_MAKE_ONE = "run `terraform plan -out=tfplan`, then `terraform show -json tfplan > plan.json`";

const ACTIONS: Readonly<Record<string, Action>> = {
  "no-op": "keep",
  read: "keep",
  create: "create",
  update: "update",
  delete: "delete",
  forget: "forget",
  "create,delete": "replace",
  "create,forget": "replace",
};

const identity = {
  address: z.string(),
  mode: z.string().default("managed"),
  type: z.string(),
  name: z.string().default(""),
  index: z.union([z.string(), z.number()]).optional(),
};

const resourceChange = z.object({
  ...identity,
  previous_address: z.string().optional(),
  deposed: z.string().optional(),
  action_reason: z.string().optional(),
  change: z.looseObject({
    // An unknown action from a newer Terraform is rejected, because ignoring it could hide a loss.
    actions: z.array(z.string()).transform((actions, context) => {
      const action = ACTIONS[actions.toSorted().join()];
      if (!action) context.addIssue("not an action that this version knows");
      return action ?? z.NEVER;
    }),
    replace_paths: z.array(z.array(z.unknown())).nullish(),
  }),
});

const stateModule = z.object({
  resources: z.array(z.looseObject(identity)).default([]),
  get child_modules() {
    return z.array(stateModule).optional();
  },
});

const planSchema = z.object({
  complete: z.boolean().default(true),
  resource_changes: z.array(resourceChange).nullish(),
  resource_drift: z.array(resourceChange).nullish(),
  prior_state: z.object({ values: z.object({ root_module: stateModule.optional() }).optional() }).optional(),
});

export interface Plan {
  /** Every managed resource, including the unchanged ones, sorted by address. */
  readonly resources: readonly Resource[];
  /** The resources that were deleted outside Terraform. */
  readonly vanished: readonly Resource[];
  /** Whether the plan includes every change. It is false after `-target`, for example. */
  readonly complete: boolean;
}

function whyNotAPlan(json: unknown): string | undefined {
  if (!isMap(json)) return "is not a plan";
  if (json.errored === true) return "is of a plan that failed, so it lacks changes; fix Terraform's errors first";
  if (!("planned_values" in json || "resource_changes" in json)) {
    const isState = "lineage" in json || "format_version" in json;
    return isState ? "is a state, not a plan" : "is not a plan";
  }
  return /^[01]\./.test(String(json.format_version ?? "1.")) ? undefined : "has a format_version later than 1";
}

function fromChange(entry: z.output<typeof resourceChange>): Resource {
  const { change } = entry;
  return new Resource({
    ...entry,
    action: change.actions,
    before: change.before,
    after: change.after,
    unknown: change.after_unknown,
    sensitive: [change.before_sensitive, change.after_sensitive],
    replacePaths: change.replace_paths ?? [],
    reason: entry.action_reason,
  });
}

function inState(module: z.output<typeof stateModule> | undefined): z.output<typeof stateModule>["resources"] {
  return module ? [...module.resources, ...(module.child_modules ?? []).flatMap(inState)] : [];
}

/** Parses a plan. Input that is not a valid, successful plan throws an `InputError` that begins with `source`. */
export function parsePlan(json: unknown, source: string): Plan {
  const refusal = (fault: string): InputError => new InputError([`${source}: ${fault}; ${HOW_TO_MAKE_ONE}`]);
  const fault = whyNotAPlan(json);
  if (fault) throw refusal(fault);
  const { data: plan, error } = planSchema.safeParse(json);
  if (!plan) {
    const path = (error.issues[0]?.path ?? []) as (string | number)[];
    throw refusal(formatProblem({ path, message: "is not as Terraform writes it", conceal: true }, json));
  }
  const isManaged = ({ mode }: { mode: string }): boolean => mode === "managed";
  const changes = (plan.resource_changes ?? []).filter(isManaged);
  const planned = new Set(changes.flatMap(({ address, previous_address }) => [address, previous_address]));
  // In a targeted plan, the other control planes appear only in the prior state.
  const untouched = inState(plan.prior_state?.values?.root_module)
    .filter((entry) => isManaged(entry) && !planned.has(entry.address))
    .map(
      ({ values, sensitive_values, ...entry }) =>
        new Resource({ ...entry, action: "keep", before: values, after: values, sensitive: [sensitive_values] }),
    );
  return {
    resources: [...changes.map(fromChange), ...untouched].sort((a, b) => compareNames(a.address, b.address)),
    vanished: (plan.resource_drift ?? [])
      .filter((entry) => isManaged(entry) && entry.change.actions === "delete")
      .map(fromChange),
    complete: plan.complete,
  };
}
