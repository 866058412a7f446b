import { isIP } from "node:net";
import { fromKeys, words } from "../../../core/collections";

/** Returns what to write instead, if Talos would refuse the value. */
export type Scalar = (value: unknown) => string | undefined;

/** The type of a setting: a scalar, a list of one type, or an object. The key `*` stands for any key of a map. */
export type Type = Scalar | readonly [Type] | Fields;

export interface Fields {
  readonly [key: string]: Type;
}

const scalar =
  (wanted: string, accepts: (value: unknown) => boolean): Scalar =>
  (value) =>
    accepts(value) ? undefined : wanted;

/** Talos reads any scalar as text, and empty text as unset. */
export const format = (wanted: string, accepts: (text: string) => boolean): Scalar =>
  scalar(wanted, (value) => typeof value !== "object" && (value === "" || accepts(String(value))));

export const pattern = (wanted: string, form: RegExp): Scalar => format(wanted, (value) => form.test(value));

export const exactlyOneOf = (choices: string): Scalar =>
  scalar(
    `one of ${words(choices).join(", ")}`,
    (value) => typeof value !== "object" && words(choices).includes(String(value)),
  );

/** Talos reads the values of its enumerations in any case. */
export const oneOf =
  (choices: string): Scalar =>
  (value) =>
    exactlyOneOf(choices)(typeof value === "string" ? value.toLowerCase() : value);

export const orEmpty =
  (type: Scalar): Scalar =>
  (value) =>
    value === "" ? undefined : type(value);

export const between = (min: number, max: number): Scalar =>
  scalar(`a whole number from ${min} to ${max}, without quotes`, (value) => {
    // Talos's parser allows underscores between digits, and ours reads such a number as text.
    const number = typeof value === "string" && value.includes("_") ? Number(value.replaceAll("_", "")) : value;
    return typeof number === "number" && Number.isInteger(number) && number >= min && number <= max;
  });

export const anything: Scalar = () => undefined;
export const text = format("one value, not a list or a map", () => true);
export const count = between(0, 2 ** 32 - 1);

const YAML_1_1_BOOLEAN = /^(y|Y|yes|Yes|YES|on|On|ON|(n|N|no|No|NO|off|Off|OFF))$/;

export const flag = scalar(
  "true or false, without quotes",
  (value) => typeof value === "boolean" || (typeof value === "string" && YAML_1_1_BOOLEAN.test(value)),
);

export const isOn = (value: unknown): boolean => value === true || /^(y|yes|on)$/i.test(String(value));

export const duration = scalar(
  'a duration such as "90s" or "1h30m"',
  (value) => typeof value === "string" && /^(0|((\d+\.?\d*|\.\d+)([nuµm]?s|m|h))+)$/.test(value),
);

export function isRange(value: string): boolean {
  const [, address = "", length] = /^(.*)\/(0|[1-9]\d*)$/.exec(value) ?? [];
  return isIP(address) > 0 && Number(length) <= (isIP(address) === 4 ? 32 : 128);
}

export const ip = format("an IP address", (value) => isIP(value) > 0);
export const range = format("an address with its prefix length, as in 10.0.0.0/24", isRange);

const isAddressOrRange = (value: string): boolean => isIP(value) > 0 || isRange(value);

export const ipOrRange = format("an IP address or range", isAddressOrRange);
export const addressFilter = format("an IP address or range, with a ! before it to exclude it", (value) =>
  isAddressOrRange(value.replace(/^!/, "")),
);

export const byteSize = pattern("a size such as 10GiB", /^[\d,]+(\.\d+)?\s*([kmgtpe]i?)?b?$/i);
export const hostAndPort = pattern("host:port", /^(\[[^\]]*\]|[^:[\]]*):[^:]*$/);
export const webUrl = pattern("an http:// or https:// address", /^https?:\/\/[^\s/]\S*$/i);
export const wireguardKey = pattern("a WireGuard key in base64", /^[A-Za-z0-9+/]{43}=$/);

/** A map that Talos passes on to another program. */
export const freeForm: Fields = { "*": anything };
export const textMap: Fields = { "*": text };

/** Gives each of the keys in `names` the same type. */
export const each = (type: Type, names: string): Fields => fromKeys(words(names), () => type);

export const isList = (type: Type): type is readonly [Type] => Array.isArray(type);

/** Returns the type of an object's key, or undefined if the object has no such key. */
export function fieldOf(type: Type | undefined, key: string): Type | undefined {
  if (type === anything) return anything;
  if (!type || typeof type === "function" || isList(type)) return undefined;
  return Object.hasOwn(type, key) ? type[key] : type["*"];
}
