import type { Rule } from "./problems";

/** A token is CDKTF's placeholder for a value that only Terraform knows. This matches those of text, lists and maps. */
const TOKEN = /[$#&]\{TfToken\[[^\]]*\]\}/;

export function hasToken(text: string): boolean {
  return TOKEN.test(text);
}

/** Returns a rule that leaves a token to Terraform. */
export function orToken(rule: Rule<string>): Rule<string> {
  return (text) => (hasToken(text) ? undefined : rule(text));
}

/** Returns the values that are known at synth. */
export function known(values: readonly string[]): string[] {
  return values.filter((value) => !hasToken(value));
}

/** Returns whether a list is one token, so that not even its length is known. */
export function isListToken(values: readonly unknown[]): boolean {
  return values.length === 1 && String(values[0]).startsWith("#{TfToken[");
}

export function replaceTokens(text: string, replacement: string): string {
  return text.split(TOKEN).join(replacement);
}

export const NEEDED_AT_SYNTH =
  "synth needs this value, and a token has none until Terraform runs; give the value itself";

/** Stands for a token in text that people read. */
export const UNKNOWN = "(known after apply)";
