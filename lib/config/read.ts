import { readFileSync, statSync } from "node:fs";
import { isMap } from "../core/collections";
import { CONCEALED } from "../core/concealment";
import { problem, type Path, type Problem } from "../core/problems";
import { mask, type Masked } from "./masks";
import { leadingZeroMessage, losesDigits } from "./numbers";
import { LEXEME, lineAt, scanStructure } from "./structure";

const LARGEST_FILE_BYTES = 1024 * 1024;

export type RawVariables = Record<string, unknown>;

export interface Reading {
  /** The unvalidated variables. They are absent when the file cannot be parsed. */
  readonly raw?: RawVariables;
  readonly problems: readonly Problem[];
  /** The paths of the numbers that `raw` holds as text, because they would lose digits. */
  readonly longNumbers?: readonly Path[];
}

const unreadable = (...messages: string[]): Reading => ({
  problems: messages.flatMap((message) => problem([], message)),
});

async function parseJson(text: string): Promise<Reading> {
  const { parse, printParseErrorCode } = await import("jsonc-parser");
  const errors: Parameters<typeof parse>[1] = [];
  const value: unknown = parse(text, errors, { disallowComments: true });
  const [error] = errors;
  if (error) {
    const fault = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    return unreadable(
      `line ${lineAt(text, error.offset)}: ${fault}; write strict JSON, with no comments or trailing commas`,
    );
  }
  if (!isMap(value)) return unreadable('not a JSON object; write { "variable": value, ... }');
  // Terraform treats the key "//" as a comment, and "$schema" is meant for editors.
  delete value["//"];
  delete value.$schema;
  return { raw: value, problems: [] };
}

/** Unescapes a string and rejects an expression. The HCL parser returns Terraform JSON, whose strings are templates. */
function fromTemplate(template: string, path: Path, problems: Problem[]): string {
  if (/[$%]\{/.test(template.replace(/\$\$\{|%%\{/g, ""))) {
    const message =
      'holds an expression; write a plain value, with text in "quotes" and $${ or %%{ for a literal ${ or %{';
    problems.push({ path, message, conceal: true });
  }
  return template.replace(/\$(\$\{)|%(%\{)/g, "$1$2");
}

/** Turns what a parser made of masked text into the values that the file means. */
function restore(parsed: RawVariables, masked: Masked, format: "hcl" | "json"): Reading {
  const problems: Problem[] = [];
  const longNumbers: Path[] = [];
  const textOf = (text: string, path: Path): string =>
    masked.unmask(format === "hcl" ? fromTemplate(text, path, problems) : text);
  function valueOf(value: unknown, path: Path): unknown {
    if (Array.isArray(value)) return value.map((item, index) => valueOf(item, [...path, index]));
    if (isMap(value)) {
      const entries = Object.entries(value).map(([key, item]) => [textOf(key, path), item] as const);
      return Object.fromEntries(entries.map(([key, item]) => [key, valueOf(item, [...path, key])]));
    }
    if (typeof value !== "string") return value;
    const text = textOf(value, path);
    if (!masked.isNumber(value)) return text;
    const isLong = losesDigits(text);
    if (isLong) longNumbers.push(path);
    else problems.push({ path, message: leadingZeroMessage(text), warning: true, conceal: true });
    return isLong ? text : Number(text);
  }
  return { raw: valueOf(parsed, []) as RawVariables, problems, longNumbers };
}

/** Conceals the file's text in an error of the HCL parser, because the quoted words may be part of a password. */
function withoutQuotesOf(text: string, message: string): string {
  return message.replace(/"([^"\s]*\w[^"\s]+)"/g, (quoted, words: string) =>
    text.includes(words) ? `"${CONCEALED}"` : quoted,
  );
}

async function parseHcl(text: string): Promise<Reading> {
  const { parse } = await import("@cdktf/hcl2json");
  try {
    // A heredoc on the last line needs a newline after it.
    return { raw: await parse("FILE", `${text}\n`), problems: [] };
  } catch (error) {
    // Only the first diagnostic is reported, because the later ones mostly follow from it.
    const { message } = error as Error;
    const [, line, fault = ""] = /FILE:(\d+),[\d,-]+: ([^]*?)(?: FILE:\d|\]$)/.exec(message) ?? [];
    // The parser takes the body of such a heredoc for HCL, and may blame a line of it.
    const marker = [...text.matchAll(LEXEME)].find(({ groups, index }) => groups?.word && text.endsWith("<<", index));
    if (marker) {
      const at = lineAt(text, marker.index);
      return unreadable(`line ${at}: a heredoc's marker must end its line; remove what follows it, even a space`);
    }
    return unreadable(
      line
        ? `line ${line}: ${withoutQuotesOf(text, fault)}`
        : "cannot be read as variables; write each one as name = value, and no blocks",
    );
  }
}

export async function parseVariables(source: string, format: "hcl" | "json"): Promise<Reading> {
  // Line endings are normalized, so that a heredoc has the same value whether Git checks out LF or CRLF.
  const text = source.replace(/\r\n?/g, "\n");
  const structure = scanStructure(text);
  if (structure.tooDeep) return { problems: structure.problems };
  const masked = mask(text, format);
  const parsed = await (format === "json" ? parseJson : parseHcl)(masked.text);
  if (!parsed.raw) {
    const alreadySaid = structure.problems.length > 0 && parsed.problems[0]?.message.includes("redefined");
    const faults = parsed.problems.map((found) => ({ ...found, message: masked.unmask(found.message) }));
    return { problems: [...structure.problems, ...(alreadySaid ? [] : faults)] };
  }
  const reading = restore(parsed.raw, masked, format);
  return { ...reading, problems: [...structure.problems, ...reading.problems] };
}

/** Reads a `.tfvars` or `.tfvars.json` file into plain values. */
export async function readVariables(file: string): Promise<Reading> {
  let text: string;
  try {
    if (statSync(file).size > LARGEST_FILE_BYTES) return unreadable("larger than 1 MiB; move bulky content out of it");
    text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") return unreadable("not UTF-8 text; save it as UTF-8");
    return unreadable(`${code}: cannot be read; check the path and its permissions`);
  }
  return parseVariables(text, file.endsWith(".json") ? "json" : "hcl");
}
