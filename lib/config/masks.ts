/**
 * Masks what the parsers handle badly. They round long numbers and drop leading zeros. The HCL parser also splits text
 * at each `$`, `%` and line end, and takes quadratic time to join the pieces.
 */
import { losesDigits } from "./numbers";
import { LEXEME } from "./structure";

/** The masks are noncharacters, which Unicode reserves for a program's internal use. */
const MASKS: Readonly<Record<string, string>> = { $: "\uFDD0", "%": "\uFDD1", "\n": "\uFDD2" };
const NUMBER_MASK = "\uFDD3";
const ANY_MASK = /[\uFDD0-\uFDD3]|\\u(0000)?FDD[0-3]/i;

/** Text with fewer pieces than this is left to the parser, whose errors then give the exact line. */
const MANY_PIECES = 500;

const NUMBER = { hcl: /^-? *\d+(\.\d+)?(e[-+]?\d+)?$/i, json: /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i };

/** Masks every character that would end a piece, except the start of an expression. */
function maskText(text: string): string {
  return text.replace(/([$%])(?:\1(?=\{)|(?!\{))|\n/g, (piece) => MASKS[piece.charAt(0)] ?? piece);
}

/** Removes the common indentation as `<<-` does: a blank line neither counts nor changes. */
function unindent(body: string): string {
  const lines = body.split("\n").map((line) => ({ line, indent: line.search(/\P{White_Space}/u) }));
  const least = lines.reduce((min, { indent }) => (indent < 0 ? min : Math.min(min, indent)), Infinity);
  return lines.map(({ line, indent }) => (indent < 0 ? line : line.slice(least))).join("\n");
}

function maskLexeme({ 0: lexeme, groups = {}, index, input }: RegExpExecArray, format: "hcl" | "json"): string {
  const { marker, body = "", end, word } = groups;
  // A number that follows a quote is inside a template's own string.
  if (NUMBER[format].test(lexeme) && input[index - 1] !== '"') {
    const written = lexeme.replaceAll(" ", "");
    return /^-?0\d+$/.test(written) || losesDigits(written) ? `"${NUMBER_MASK}${written}"` : lexeme;
  }
  if (format === "json" || lexeme.split(/[$%\n]/, MANY_PIECES).length < MANY_PIECES) return lexeme;
  if (word) return maskText(word) + lexeme.slice(word.length);
  if (!end) return lexeme;
  const text = (lexeme.startsWith("<<-") ? unindent(body) : body).slice(0, -1);
  // The masked line ends are added after the heredoc, so that later lines keep their numbers.
  return `<<${marker}\n${maskText(text)}\n${marker}${text.replace(/[^\n]+/g, "")}`;
}

export interface Masked {
  /** The text to parse. */
  readonly text: string;
  /** Restores a parsed string. */
  unmask(parsed: string): string;
  /** Returns whether a parsed string stands for a number, which `unmask` gives as it was written. */
  isNumber(parsed: string): boolean;
}

export function mask(text: string, format: "hcl" | "json"): Masked {
  if (ANY_MASK.test(text)) return { text, unmask: (parsed) => parsed, isNumber: () => false };
  let done = 0;
  const parts = Array.from(text.matchAll(LEXEME), (match) => {
    const between = text.slice(done, match.index);
    done = match.index + match[0].length;
    return between + maskLexeme(match, format);
  });
  return {
    text: parts.join("") + text.slice(done),
    unmask: (parsed) =>
      Object.entries(MASKS).reduce(
        (rest, [sign, masked]) => rest.split(masked).join(sign),
        parsed.replace(NUMBER_MASK, ""),
      ),
    isNumber: (parsed) => parsed.startsWith(NUMBER_MASK),
  };
}
