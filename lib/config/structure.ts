import { shownKey } from "../core/concealment";
import { problem, type Problem } from "../core/problems";
import { lineAt } from "../core/yaml-documents";

export { lineAt };

export const DEEPEST = 32;

/**
 * Matches comments, heredocs, strings, words and brackets in HCL or JSON. A word is a name or a number, and a string or
 * word before = or : is a key.
 */
export const LEXEME = new RegExp(
  [
    String.raw`(?:#|//)[^\n]*|/\*[^]*?(?:\*/|$)`,
    String.raw`<<-?(?<marker>[\p{IDC}-]+)\n(?<body>[^]*?)(?:(?<=\n)(?<end>[^\S\n]*\k<marker>[^\S\n]*)(?=\n|$)|$)`,
    String.raw`(?<word>"(?:[^"\\\n]|\\[^\n])*"?|(?:- +(?=\d))?[\p{IDC}.+-]+)(?<assigns>\s*(?::|=(?!=)))?`,
    String.raw`[[\]{}()]`,
  ].join("|"),
  "gu",
);

export const RESERVED_NAME = "is a reserved name; choose another";

/** Returns a key without its quotes and Unicode escapes, so that two spellings of one key are equal. */
function keyOf(word: string): string {
  return word
    .replace(/^"|"$/g, "")
    .replace(/\\(?:u|U0000)([\da-fA-F]{4})|\\\\/g, (escape, code?: string) =>
      code ? String.fromCharCode(parseInt(code, 16)) : escape,
    );
}

/**
 * Finds the problems that the parsers would crash on or hide: nesting deep enough to overflow their stack, and a key
 * that appears twice in one object, where the second would silently replace the first.
 */
export function scanStructure(text: string): { tooDeep: boolean; problems: Problem[] } {
  const open = [new Set<string>()];
  const repeated: { key: string; offset: number }[] = [];
  for (const { 0: lexeme, groups: { word, assigns } = {}, index } of text.matchAll(LEXEME)) {
    if (word && assigns) {
      const key = keyOf(word);
      const keys = open.at(-1);
      if (key !== "//" && (keys?.has(key) || key === "__proto__")) repeated.push({ key, offset: index });
      keys?.add(key);
    } else if ("[{(".includes(lexeme)) {
      if (open.push(new Set()) > DEEPEST + 1) {
        const message = `line ${lineAt(text, index)}: nested more than ${DEEPEST} deep; flatten it`;
        return { tooDeep: true, problems: problem([], message) };
      }
    } else if ("]})".includes(lexeme) && open.length > 1) {
      open.pop();
    }
  }
  const describe = ({ key, offset }: (typeof repeated)[number]): Problem[] => {
    const fault = key === "__proto__" ? RESERVED_NAME : "is set twice; keep one, or rename the other";
    return problem([], `line ${lineAt(text, offset)}: ${shownKey(key)} ${fault}`);
  };
  return { tooDeep: false, problems: repeated.slice(0, 20).flatMap(describe) };
}
