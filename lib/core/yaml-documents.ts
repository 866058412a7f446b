import { isScalar, parseAllDocuments, visit, type Document, type SchemaOptions } from "yaml";

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

/** Returns the offset of a key that its map has twice. The library's own search takes quadratic time. */
function repeatedKey(document: Document): number | undefined {
  let offset: number | undefined;
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      const keys = items.map(({ key }) => key).filter(isScalar);
      offset ??= keys.find(({ value }) => seen.size === seen.add(value).size)?.range?.[0];
    },
  });
  return offset;
}

/** Parses YAML, or returns an error message. The message quotes nothing, as the text may hold a secret. */
export function parseDocuments(text: string, options: SchemaOptions = {}): Document[] | string {
  const invalid = (offset: number, code: string): string =>
    `not valid YAML at its line ${lineAt(text, offset)} (${code.toLowerCase().replaceAll("_", " ")}); correct that line`;
  const tooDeep = "its YAML is nested too deep to read; flatten it";
  try {
    // The parser's warnings are turned off, because they would print the text to the terminal.
    const documents = parseAllDocuments(text, {
      ...options,
      uniqueKeys: false,
      prettyErrors: false,
      logLevel: "error",
    });
    const [error] = documents.flatMap(({ errors }) => errors);
    if (error) return error.code === "RESOURCE_EXHAUSTION" ? tooDeep : invalid(error.pos[0], error.code);
    const repeated = documents.map(repeatedKey).find((offset) => offset !== undefined);
    return repeated === undefined ? documents : invalid(repeated, "duplicate key");
  } catch {
    return tooDeep;
  }
}

/** Returns a document's value, or undefined if its aliases cannot be expanded or it is nested more than `levels` deep. */
export function valueWithin(document: Document, levels: number): unknown {
  const fits = (value: unknown, left: number): boolean =>
    typeof value !== "object" ||
    value === null ||
    (left > 0 && Object.values(value).every((item) => fits(item, left - 1)));
  try {
    const value: unknown = document.toJS();
    return fits(value, levels) ? value : undefined;
  } catch {
    return undefined;
  }
}
