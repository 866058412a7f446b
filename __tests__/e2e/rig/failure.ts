/** Reduces a failure's text to its cause. */
import { stripVTControlCharacters } from "node:util";

const MOST_ERRORS = 3;
const MOST_LINES = 8;
const LONGEST_LINE = 500;

const STACK_FRAME = /^\s+at .*(:\d+:\d+\)?|<anonymous>\)?|\(index \d+\))( \{)?$/;

/** What the cdktf CLI says after Terraform has ended. */
const CLI_SUMMARY = /^(\d+ Stacks? (deploying|destroying)|Invoking Terraform CLI failed|External Error:)/;

/** The lines of a diagnostic that quote the configuration and the values in it. */
const EXCERPT = /^\s+(on \S+ line \d+|\d+: |[├│]|\(source code not available\))/;

interface Diagnostic {
  summary: string;
  /** The addresses of the blocks that failed. */
  subjects: Set<string>;
  details: Set<string>;
}

/** The cdktf CLI writes the stack's name before each piece of Terraform's output, and indents the rest to match. */
function withoutCliPrefix(lines: string[]) {
  const name = lines.map((line) => /^(\S+) {2}Initializing /.exec(line)?.[1]).find(Boolean);
  if (!name) return lines;
  const prefixes = [`${name}  `, " ".repeat(name.length + 2)];
  return lines
    .filter((line) => prefixes.some((prefix) => line.startsWith(prefix)) || line.trim() === "" || line === name)
    .map((line) => line.slice(name.length + 2));
}

/** Terraform's errors, one for each summary, with the paragraphs unwrapped. */
function terraformErrors(lines: string[]) {
  const errors = new Map<string, Diagnostic>();
  const blocks = lines.join("\n").split(/^(?=(?:Error|Warning): )/m);
  for (const block of blocks.filter((text) => text.startsWith("Error: "))) {
    const [title = "", ...body] = block.split(/\n\s*\n/);
    const summary = title.replace(/\s+/g, " ").trim();
    const error = errors.get(summary) ?? { summary, subjects: new Set(), details: new Set() };
    errors.set(summary, error);
    const subject = /^ +with (.+?)(?: \(.*\))?,$/m.exec(block)?.[1];
    if (subject) error.subjects.add(subject);
    const paragraphs = body.filter((paragraph) => !paragraph.split("\n").some((line) => EXCERPT.test(line)));
    const detail = paragraphs.join(" ").replace(/\s+/g, " ").trim();
    if (detail) error.details.add(detail);
  }
  return [...errors.values()];
}

function firstOf<T>(items: T[], most: number, describe: (item: T) => string[], more: (count: number) => string) {
  return [...items.slice(0, most).flatMap(describe), ...(items.length > most ? [more(items.length - most)] : [])];
}

function describeError({ summary, subjects, details }: Diagnostic) {
  const [subject, ...others] = [...subjects].sort();
  return [
    summary,
    ...(subject ? [`  in ${subject}${others.length > 0 ? ` and ${others.length} more` : ""}`] : []),
    ...firstOf(
      [...details].sort(),
      2,
      (detail) => [`  ${detail}`],
      (count) => `  and ${count} more of this kind`,
    ),
  ];
}

/** What a plan would change, from its text. */
const plannedChanges = (lines: string[]) =>
  lines.flatMap((line) => /^ +# (\S.* (?:will|must) be (?!read ).*)$/.exec(line)?.[1] ?? []).map((line) => `  ${line}`);

/** A message of ours begins with its cause, and a program's output ends with it. */
function bothEnds(lines: string[]) {
  const half = MOST_LINES / 2;
  if (lines.length <= MOST_LINES + 1) return lines;
  return [...lines.slice(0, half), `... ${lines.length - MOST_LINES} more lines`, ...lines.slice(-half)];
}

/** A few lines: Terraform's errors if the text has any, or else its two ends, with no stack trace. */
export function causeOf(text: string) {
  const all = stripVTControlCharacters(text)
    .split("\n")
    .map((line) => line.trimEnd())
    .filter((line) => !STACK_FRAME.test(line));
  const errors = terraformErrors(withoutCliPrefix(all.filter((line) => !CLI_SUMMARY.test(line))));
  const plain = [...new Set(all.filter(Boolean))];
  const changes = plannedChanges(all);
  const cause =
    errors.length > 0
      ? firstOf(errors, MOST_ERRORS, describeError, (count) => `and ${count} more errors`)
      : bothEnds(changes.length > 0 ? [plain[0]!, ...changes] : plain);
  return cause.map((line) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)} ...` : line)).join("\n");
}
