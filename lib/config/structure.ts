import { shownKey } from "../core/concealment";
import { problem, type Problem } from "../core/problems";

const DEEPEST = 32;

/** Matches comments, heredocs, strings, names and brackets in HCL or JSON. A string or name before = or : is a key. */
const LEXEME =
  /#.*|\/\/.*|\/\*[^]*?(?:\*\/|$(?![^]))|<<-?([\w-]+)\n[^]*?(?:^[ \t]*\1[ \t]*$|$(?![^]))|("(?:[^"\\\n]|\\.)*"?|[\w-]+)(\s*(?::|=(?!=)))?|[[\]{}()]/gm;

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

/**
 * Finds the problems that the parsers would crash on or hide: nesting deep enough to overflow their stack, and a key
 * that appears twice in one object, where the second would silently replace the first.
 */
export function scanStructure(text: string): { tooDeep: boolean; problems: Problem[] } {
  const open = [new Set<string>()];
  const repeated: { key: string; offset: number }[] = [];
  for (const { 0: lexeme, 2: name, 3: assigns, index } of text.matchAll(LEXEME)) {
    if (name && assigns) {
      const key = name.replace(/^"|"$/g, "");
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
    const fault =
      key === "__proto__" ? "is a reserved name; choose another" : "is set twice; keep one, or rename the other";
    return problem([], `line ${lineAt(text, offset)}: ${shownKey(key)} ${fault}`);
  };
  return { tooDeep: false, problems: repeated.slice(0, 20).flatMap(describe) };
}
