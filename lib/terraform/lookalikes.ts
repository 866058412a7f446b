import { Token } from "cdktf";

/**
 * An invisible letter that splits text which looks like a CDKTF token. `literal` turns it into an empty template, so
 * CDKTF never sees the text whole, and Terraform joins it again.
 */
const SEAM = "\u3164";

const TOKEN_START = /[$#&]\{TfToken(?=\[)/g;

/** Splits whatever looks like a token of a string, list or map. The result must pass through `literal`. */
export function withSeams(text: string): string {
  return text.replace(TOKEN_START, `$&${SEAM}`);
}

export function closeSeams(template: string): string {
  return template.replaceAll(`TfToken${SEAM}`, () => 'TfToken${""}');
}

/** Returns whether CDKTF would take a value, or a part of its text, for a token. */
export function looksLikeToken(value: unknown): boolean {
  const text = String(value);
  const numbers = (text.match(/-[\d.]+e[-+]?\d+/g) ?? []).map(Number);
  return (
    withSeams(text) !== text ||
    [Token.STRING_MAP_TOKEN_VALUE, Token.ANY_MAP_TOKEN_VALUE].includes(text) ||
    numbers.some((number) => Token.isUnresolved(number) || Token.isUnresolved([number]))
  );
}
