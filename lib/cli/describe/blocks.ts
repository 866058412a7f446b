import { isMap, sortedEntries, sortedUnique } from "../../core/collections";
import { valueAt, type Path } from "../../core/problems";

/** A value of a synthesized stack, or of the variables, read without regard to its type. */
export class Value {
  constructor(readonly raw: unknown) {}

  at(...path: Path): Value {
    return new Value(valueAt(this.raw, path));
  }

  get text(): string {
    return String(this.raw ?? "");
  }

  /** The leading number, as of `50Gi`, or 0. */
  get number(): number {
    return parseFloat(this.text) || 0;
  }

  get items(): Value[] {
    return Array.isArray(this.raw) ? this.raw.map((item) => new Value(item)) : [];
  }

  get entries(): [string, Value][] {
    return isMap(this.raw) ? sortedEntries(this.raw).map(([key, item]) => [key, new Value(item)]) : [];
  }

  /** The zones that the value's references name. Those of an existing VPC may name none. */
  get zones(): string[] {
    return sortedUnique(JSON.stringify(this.raw ?? "").match(/[a-z]{2,4}(-[a-z]+)+-\d[a-z](?![a-z])/g) ?? []);
  }
}

export function blocks(stack: Value, type: string): Value[] {
  return stack.at("resource", type).entries.map(([, block]) => block);
}

/** The key and `each.value` of every instance that the blocks of a type make. */
export function instances(stack: Value, type: string): [string, Value][] {
  return stack.at("resource", type).entries.flatMap(([name, block]): [string, Value][] => {
    const each = block.at("for_each");
    if (each.raw === undefined) return [[name, block]];
    if (isMap(each.raw)) return each.entries;
    // A set of constants or of remembered values, as in toset(["a", terraform_data.zone.input]).
    const members = [...each.text.matchAll(/"([^"]+)"|terraform_data\.([\w-]+)\.input/g)];
    if (members.length === 0) return [[name, block]];
    return members.map(([, constant, kept = ""]) => {
      const key = constant ?? stack.at("resource", "terraform_data", kept, "input").text;
      return [key, new Value(key)];
    });
  });
}

/** The block of a type that a value refers to. */
export function referredTo(stack: Value, type: string, from: Value): Value {
  const [, name = ""] = new RegExp(`${type}\\.([\\w-]+)`).exec(JSON.stringify(from.raw)) ?? [];
  return stack.at("resource", type, name);
}
