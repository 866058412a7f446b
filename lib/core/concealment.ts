import { isMap } from "./collections";

/** What a message shows in the place of text that may be a secret. */
export const CONCEALED = "***";

/** Whether text has a run of characters that reads as generated, and not as words. */
export function looksRandom(text: string): boolean {
  return (text.match(/[A-Za-z0-9+/]{16,}/g) ?? []).some((run) => {
    const switches = run.match(/[a-z](?=[A-Z\d])|[A-Z](?=[A-Z][a-z]|\d)|\d(?=[A-Za-z])/g) ?? [];
    return switches.length >= run.length / 4;
  });
}

/** Several lines, a login or query in a URL, or a value that follows a word such as "password". */
const MAY_HOLD_SECRET =
  /\n.|[:/][^\s:/@]*@|\?[\w-]+=|(pass|pwd|secret|token|[\w-]key|auth|credential|bearer)[\w-]{0,32}["']?[\s:=]+\S/i;

/** An AWS resource's id or ARN, which is generated but public. */
const AWS_ID = /^([a-z]+-[0-9a-f]{8,17}|arn:\S+)$/;

/** Whether a message must not repeat text. This errs on the side of silence, unlike the test that refuses a value. */
export function mayBeSecret(text: string): boolean {
  return !AWS_ID.test(text) && (looksRandom(text) || MAY_HOLD_SECRET.test(text));
}

/** A key or name as a message may show it. One with an equals sign may be a name run into its value. */
export function shownKey(key: string): string {
  return mayBeSecret(key) || /=./.test(key) ? CONCEALED : key;
}

function textsIn(value: unknown, depth: number): string[] {
  if (typeof value === "string") return [value];
  const parts: unknown[] = isMap(value) ? Object.entries(value).flat() : Array.isArray(value) ? value : [];
  return depth > 0 ? parts.flatMap((part) => textsIn(part, depth - 1)) : [];
}

/** A message quotes a value or its entries, and no deeper. A construct's props may also refer back to themselves. */
const QUOTED_DEPTH = 2;

/** Takes out of a message whatever it quotes from `value` that may be a secret. */
export function withoutSecretsOf(value: unknown, message: string): string {
  return textsIn(value, QUOTED_DEPTH)
    .filter((text) => message.includes(text) && mayBeSecret(text))
    .reduce((rest, text) => rest.replaceAll(text, CONCEALED), message);
}
