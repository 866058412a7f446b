import { isDeepStrictEqual } from "node:util";
import { filterValues, isMap, mapValues, sortedUnique } from "../../core/collections";
import { valueAt } from "../../core/problems";
import { code, listOf } from "../markdown";

export type Action = "keep" | "create" | "update" | "replace" | "delete" | "forget";

/**
 * The only attributes whose values are ever printed. An allowlist is needed because Terraform does not mark user data,
 * Helm values or the input of a `terraform_data` as sensitive.
 */
const PRINTABLE = [
  "name",
  "tags.Name",
  "instance_type",
  "root_block_device.0.volume_size",
  "size",
  "image_id",
  "min_size",
  "max_size",
  "desired_capacity",
  "scaling_config.0.min_size",
  "scaling_config.0.max_size",
  "version",
  "release_version",
  "node_group_name",
  "addon_name",
  "addon_version",
  "cpu.0.cores",
  "memory.0.dedicated",
  "node_name",
] as const;

export type Printable = (typeof PRINTABLE)[number];

/** The attributes that change only as a result of other changes, and so are not reported. */
const DERIVED = ["id", "arn", "tags_all", "latest_version", "default_version"];

export interface ResourceFacts {
  readonly address: string;
  readonly type: string;
  readonly name: string;
  readonly index?: string | number;
  readonly deposed?: string;
  readonly action: Action;
  readonly before: unknown;
  readonly after: unknown;
  readonly unknown?: unknown;
  /** Terraform's sensitivity marks for the values before and after the change. */
  readonly sensitive: readonly unknown[];
  readonly replacePaths?: readonly (readonly unknown[])[];
  readonly reason?: string;
}

/** Returns whether a path is marked. Terraform's marks mirror the value, with `true` at or above each marked path. */
function isMarked(marks: unknown, path: string): boolean {
  const steps = path.split(".");
  return marks === true || steps.some((_, index) => valueAt(marks, steps.slice(0, index + 1)) === true);
}

function holdsMark(marks: unknown): boolean {
  return marks === true || (typeof marks === "object" && marks !== null && Object.values(marks).some(holdsMark));
}

/** Removes nulls and empty values at any depth, because providers convert freely between the two. */
function withoutBlanks(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(withoutBlanks) : undefined;
  if (!isMap(value)) return value === null || value === "" ? undefined : value;
  const kept = filterValues(mapValues(value, withoutBlanks), (item) => item !== undefined);
  return Object.keys(kept).length > 0 ? kept : undefined;
}

/** One resource of a plan. Paths are dotted, as in `cpu.0.cores`. Only the Markdown results are safe to print. */
export class Resource {
  readonly address: string;
  readonly type: string;
  readonly action: Action;
  /** The resource's `for_each` key. */
  readonly key?: string;

  constructor(readonly facts: ResourceFacts) {
    this.address = facts.address;
    this.type = facts.type;
    this.action = facts.action;
    this.key = typeof facts.index === "string" ? facts.index : undefined;
  }

  get isDestroyed(): boolean {
    return this.action === "delete" || this.action === "replace";
  }

  /** Whether the existing object still exists after the apply. */
  get stays(): boolean {
    return !this.isDestroyed && this.action !== "create";
  }

  before(path: string): unknown {
    return valueAt(this.facts.before, path.split("."));
  }

  after(path: string): unknown {
    return valueAt(this.facts.after, path.split("."));
  }

  /** Returns an attribute's current value, or its planned value if the resource is new. */
  value(path: string): unknown {
    return this.action === "create" ? this.after(path) : this.before(path);
  }

  changes(...paths: string[]): boolean {
    return paths.some((path) => {
      const { unknown } = this.facts;
      if (isMarked(unknown, path) || holdsMark(valueAt(unknown, path.split(".")))) return true;
      return !isDeepStrictEqual(withoutBlanks(this.before(path)), withoutBlanks(this.after(path)));
    });
  }

  /** Returns an attribute's value as Markdown, unless the value is absent or sensitive. */
  show(path: Printable, side: "before" | "after" | "value" = "value"): string | undefined {
    if (this.facts.sensitive.some((marks) => isMarked(marks, path))) return undefined;
    const value = this[side](path);
    if (typeof value === "number") return String(value);
    return typeof value === "string" && value !== "" ? code(value) : undefined;
  }

  /** The address as Markdown. A deposed object is called an earlier copy, as its successor has the same address. */
  get reference(): string {
    return `${this.facts.deposed ? "An earlier copy of " : ""}${code(this.address)}`;
  }

  /** The resource's human-readable name, as Markdown. */
  get label(): string {
    return this.show("tags.Name") ?? this.show("name") ?? this.show("addon_name") ?? code(this.key ?? this.address);
  }

  /** The changes of an update, as Markdown: the names of the attributes, and their values if printable. */
  get differences(): string {
    const { before, after, unknown } = this.facts;
    const names = sortedUnique([before, after, unknown].flatMap((side) => (isMap(side) ? Object.keys(side) : [])));
    const changed = names.filter((name) => !DERIVED.includes(name) && this.changes(name));
    const parts = changed.flatMap((name) => {
      const shown = PRINTABLE.filter((path) => path.split(".")[0] === name && this.changes(path)).flatMap((path) => {
        const [from, to] = [this.show(path, "before"), this.show(path, "after")];
        return from && to ? `${code(path.replace(".0.", "."))} from ${from} to ${to}` : [];
      });
      return shown.length > 0 ? shown : code(name);
    });
    return parts.length > 0 ? `changes ${listOf(parts)}` : "is updated";
  }

  /** The reason for a replacement, as a Markdown clause. Nested paths are omitted, as they may hold users' keys. */
  get cause(): string {
    const { reason, replacePaths = [] } = this.facts;
    if (reason === "replace_because_tainted") return " because it is tainted";
    if (reason === "replace_by_request") return " on request";
    const names = sortedUnique(replacePaths.map(([name]) => String(name)));
    return names.length > 0 ? ` for a change of ${listOf(names.map(code))}` : "";
  }

  /** The planned action, as a Markdown phrase that follows the resource's name. */
  get fate(): string {
    if (this.action === "update") return this.differences;
    if (this.action === "replace") return `is replaced${this.cause}`;
    const fates = { keep: "stays", create: "is added", delete: "is destroyed", forget: "leaves Terraform's state" };
    return fates[this.action];
  }
}
