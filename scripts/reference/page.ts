import { DEFAULT_PLATFORM } from "../../lib/platforms";
import { isMap } from "../../lib/core/collections";
import { EXTENDS, fieldsOf, PLATFORM_NAMES, type Field } from "./fields";
import { GENERATED_FROM_SCHEMAS, row, tableOfRows } from "./markdown";

const code = (value: unknown): string => `\`${JSON.stringify(value)}\``;

function typeOf(field: Field): string {
  const { shorthand, anyOf, items, properties, additionalProperties: entry } = field;
  if (shorthand) return `${typeOf({ ...field, shorthand: undefined })} or ${typeOf(shorthand)}`;
  if (field.enum) return field.enum.map(code).join(", ");
  if (anyOf) return anyOf.map(typeOf).join(" or ");
  if (items) return `list(${typeOf(items)})`;
  if (properties) return "object";
  if (entry) return `map(${typeOf(entry)})`;
  return field.type === "boolean" ? "bool" : String(field.type ?? "any");
}

function defaultOf(field: Field, required: boolean): string {
  if (required) return "required";
  const isEmpty = typeof field.default === "object" && Object.keys(field.default ?? {}).length === 0;
  return field.default === undefined || isEmpty ? "" : code(field.default);
}

/** The rows of the settings inside a field. */
function rowsBelow(path: string, field: Field): string[] {
  if (field.items) return rowsBelow(`${path}[*]`, field.items);
  if (isMap(field.additionalProperties)) return rowsBelow(`${path}.NAME`, field.additionalProperties);
  const settings = Object.entries(field.properties ?? {});
  const [first] = settings;
  // Such as `addons`, whose entries are all alike and whose own description names them.
  if (first && settings.every(([, child]) => child.properties && !child.description)) {
    return rowsBelow(`${path}.NAME`, first[1]);
  }
  return settings.flatMap(([name, child]) => rowsOf(`${path}.${name}`, child, field.required?.includes(name)));
}

function rowsOf(path: string, field: Field, required = false): string[] {
  if (!field.description) throw new Error(`${path} has no description; give its schema one with .describe()`);
  const cells = [`\`${path}\``, typeOf(field), defaultOf(field, required), field.description];
  return [row(cells), ...rowsBelow(path, field)];
}

/** A platform's variables, the required ones first, each as the text of its rows. */
function variablesOf({ properties = {}, required = [] }: Field): string[] {
  return Object.entries(properties)
    .sort(([a], [b]) => Number(required.includes(b)) - Number(required.includes(a)))
    .map(([name, field]) => rowsOf(name, field, required.includes(name)).join("\n"));
}

const table = (rows: readonly string[]): string => tableOfRows(["Variable", "Type", "Default", "Meaning"], rows);

const NOTATION =
  "`NAME` stands for a key of the map. A setting marked as required is needed only once the object around it is given.";

const page = (...blocks: string[]): string => `${[GENERATED_FROM_SCHEMAS, ...blocks].join("\n\n")}\n`;

function indexPage(shared: readonly string[]): string {
  const platform = { enum: PLATFORM_NAMES, default: DEFAULT_PLATFORM, description: "Where the cluster runs." };
  return page(
    "# Variables",
    "A file may set the variables of [every platform](#every-platform), and those on the page of its own platform:",
    PLATFORM_NAMES.map((name) => `- [\`platform = "${name}"\`](variables/${name}.md)`).join("\n"),
    `[Variables files](variables-files.md) explains the syntax. For completion in an editor, give a \`.tfvars.json\` file a
\`"$schema"\` key with the path of [variables.schema.json](../variables.schema.json), which is also in the package. The
schema validates names and types; synth validates the values too.`,
    "## Every platform",
    NOTATION,
    table([...rowsOf("platform", platform), ...rowsOf("extends", EXTENDS), ...shared]),
  );
}

function platformPage(name: string, rows: readonly string[]): string {
  return page(
    `# Variables for \`platform = "${name}"\``,
    "A file for this platform may set these variables, and those of [every platform](../variables.md#every-platform).",
    NOTATION,
    table(rows),
  );
}

/** The index, with the variables that are alike on every platform, and a page for each platform, by path in docs/. */
export function variablesPages(): Record<string, string> {
  const platforms = PLATFORM_NAMES.map((name) => ({ name, variables: variablesOf(fieldsOf(name)) }));
  const shared = (platforms[0]?.variables ?? []).filter((rows) =>
    platforms.every(({ variables }) => variables.includes(rows)),
  );
  const pages: Record<string, string> = { "variables.md": indexPage(shared) };
  for (const { name, variables } of platforms) {
    const own = variables.filter((rows) => !shared.includes(rows));
    pages[`variables/${name}.md`] = platformPage(name, own);
  }
  return pages;
}
