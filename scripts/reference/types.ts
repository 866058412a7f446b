import { isMap } from "../../lib/core/collections";
import { DEFAULT_PLATFORM } from "../../lib/platforms";
import { fieldsOf, PLATFORM_NAMES, type Field } from "./fields";

const indented = (text: string): string => text.replace(/^/gm, "  ");

function typeOf(field: Field): string {
  const { shorthand, anyOf, items, properties, additionalProperties: entry } = field;
  if (shorthand) return `${typeOf({ ...field, shorthand: undefined })} | ${typeOf(shorthand)}`;
  if (field.enum) return field.enum.map((choice) => JSON.stringify(choice)).join(" | ");
  if (anyOf) return anyOf.map(typeOf).join(" | ");
  if (items) return `ReadonlyArray<${typeOf(items)}>`;
  if (properties) return body(membersOf(field));
  if (field.type === "object") return `Readonly<Record<string, ${isMap(entry) ? typeOf(entry) : "unknown"}>>`;
  return String(field.type ?? "unknown");
}

function member(name: string, field: Field, required: boolean): string {
  const isEmpty = typeof field.default === "object" && Object.keys(field.default ?? {}).length === 0;
  const usual = field.default === undefined || isEmpty ? "" : ` @default ${JSON.stringify(field.default)}`;
  const comment = field.description ? `/** ${(field.description + usual).replaceAll("*/", "*\\/")} */\n` : "";
  return `${comment}readonly ${/^\w+$/.test(name) ? name : JSON.stringify(name)}${required ? "" : "?"}: ${typeOf(field)};`;
}

function membersOf({ properties = {}, required = [] }: Field): string[] {
  return Object.entries(properties).map(([name, field]) => member(name, field, required.includes(name)));
}

const body = (members: readonly string[]): string => `{\n${indented(members.join("\n"))}\n}`;

const interfaceName = (platform: string): string =>
  `${platform.replace(/^./, (first) => first.toUpperCase())}Variables`;

/** The types of `defineEnvironment`'s variables, with their descriptions for an editor to show. */
export function variablesTypes(): string {
  const platforms = PLATFORM_NAMES.map((name) => ({ name, members: membersOf(fieldsOf(name)) }));
  const common = (platforms[0]?.members ?? []).filter((text) =>
    platforms.every(({ members }) => members.includes(text)),
  );
  const ofPlatforms = platforms.map(({ name, members }) => {
    const platform = member(
      "platform",
      { enum: [name], description: "Where the cluster runs." },
      name !== DEFAULT_PLATFORM,
    );
    const own = body([platform, ...members.filter((text) => !common.includes(text))]);
    return `/** The variables for \`platform = "${name}"\`. */\nexport interface ${interfaceName(name)} extends CommonVariables ${own}`;
  });
  const blocks = [
    "// Made by `npm run generate` from the variables' schemas. Edit those.",
    `/** The variables of every platform. */\nexport interface CommonVariables ${body(common)}`,
    ...ofPlatforms,
    `/** The variables, by platform. */\nexport interface Variables ${body(PLATFORM_NAMES.map((name) => `readonly ${name}: ${interfaceName(name)};`))}`,
  ];
  return `${blocks.join("\n\n")}\n`;
}
