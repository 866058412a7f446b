import { decode, encode, ExtensionCodec } from "@msgpack/msgpack";

/** A resource's attributes. Anywhere in it, a plan may hold UNKNOWN. */
export type Values = Record<string, any>;

export const UNKNOWN = Symbol("known after apply");

// Terraform writes an unknown value as extension 0, or as 12 when it knows something about it.
const extensionCodec = new ExtensionCodec();
extensionCodec.register({ type: 0, encode: (v) => (v === UNKNOWN ? new Uint8Array(1) : null), decode: () => UNKNOWN });
extensionCodec.register({ type: 12, encode: () => null, decode: () => UNKNOWN });

export const unpack = (value: { msgpack: Uint8Array }) => decode(value.msgpack, { extensionCodec }) as Values | null;

export const pack = (values: Values | null) => ({ msgpack: encode(values, { extensionCodec }) });

export function isKnown(value: unknown): boolean {
  return value !== UNKNOWN && (typeof value !== "object" || value === null || Object.values(value).every(isKnown));
}

export function mapValues<A, B>(object: Record<string, A> | undefined, map: (value: A, key: string) => B) {
  return Object.fromEntries(Object.entries(object ?? {}).map(([key, value]) => [key, map(value, key)]));
}
