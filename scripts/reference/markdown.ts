/** How the first line of every generated page begins. */
export const GENERATED = "<!-- Made by `npm run generate`";

export const GENERATED_FROM_SCHEMAS = `${GENERATED} from the variables' schemas. Edit those. -->`;
export const GENERATED_FROM_CODE = `${GENERATED} from the comments in lib/. Edit those. -->`;

export function row(cells: readonly string[]): string {
  return `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
}

/** Prettier would pad every row to the longest, so that one new description changed them all. */
export function tableOfRows(headings: readonly string[], rows: readonly string[]): string {
  return ["<!-- prettier-ignore -->", row(headings), row(headings.map(() => "---")), ...rows].join("\n");
}

/** Returns nothing for a table with no rows. */
export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  return rows.length > 0 ? tableOfRows(headings, rows.map(row)) : "";
}
