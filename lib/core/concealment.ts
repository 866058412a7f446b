import { isMap } from "./collections";

/** The placeholder that a message shows instead of text that may be a secret. */
export const CONCEALED = "***";

/** Returns whether text has a run of characters that looks randomly generated rather than like words. */
export function looksRandom(text: string): boolean {
  return (text.match(/[A-Za-z0-9+/]{16,}/g) ?? []).some((run) => {
    const switches = run.match(/[a-z](?=[A-Z\d])|[A-Z](?=[A-Z][a-z]|\d)|\d(?=[A-Za-z])/g) ?? [];
    return switches.length >= run.length / 4;
  });
}

/** Matches several lines of text, a login or query in a URL, or a value that follows a word such as "password". */
const MAY_HOLD_SECRET =
  /\n.|[:/][^\s:/@]*@|\?[\w-]+=|(pass|pwd|secret|token|[\w-]key|auth|credential|bearer)[\w-]{0,32}["']?[\s:=]+\S/i;

/** Matches an AWS resource's id or ARN, which looks random but is not secret. */
const AWS_ID = /^([a-z]+-[0-9a-f]{8,17}|arn:\S+)$/;

/** Returns whether messages must not repeat the text. It is more cautious than the check that rejects a value. */
export function mayBeSecret(text: string): boolean {
  return !AWS_ID.test(text) && (looksRandom(text) || MAY_HOLD_SECRET.test(text));
}

/** Returns a key or name that is safe to show. A key with an equals sign is hidden, as it may include its value. */
export function shownKey(key: string): string {
  return mayBeSecret(key) || /=./.test(key) ? CONCEALED : key;
}

function textsIn(value: unknown, depth: number): string[] {
  if (typeof value === "string") return [value];
  const parts: unknown[] = isMap(value) ? Object.entries(value).flat() : Array.isArray(value) ? value : [];
  return depth > 0 ? parts.flatMap((part) => textsIn(part, depth - 1)) : [];
}

/** The search depth is limited because messages quote only a value or its entries, and props may be circular. */
const QUOTED_DEPTH = 2;

/** Masks every possible secret that a message quotes from `value`. */
export function withoutSecretsOf(value: unknown, message: string): string {
  return textsIn(value, QUOTED_DEPTH)
    .filter((text) => message.includes(text) && mayBeSecret(text))
    .reduce((rest, text) => rest.replaceAll(text, CONCEALED), message);
}
