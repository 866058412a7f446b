import { isScalar, visit, type Document, type Node, type Scalar } from "yaml";
import { isMap } from "../core/collections";
import { lineAt, parseDocuments, valueWithin } from "../core/yaml-documents";
import { LONG_NUMBER, losesDigits } from "./numbers";
import { DEEPEST, RESERVED_NAME } from "./structure";

const WORDS: readonly (readonly [RegExp, boolean | null])[] = [
  [/^(|~|null|Null|NULL)$/, null],
  [/^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/, true],
  [/^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/, false],
];

/**
 * Gives a scalar the type that Helm would, or returns a fault. The library's YAML 1.1 schema differs from Helm's, as it
 * converts dates and `1:30`, and reads `e5` as a number.
 */
function resolveScalar(node: Scalar): string | undefined {
  const written = node.value;
  const isTyped = node.tag ? /:(int|float|bool|null)$/.test(node.tag) : node.type === "PLAIN";
  if (typeof written !== "string" || !isTyped) return undefined;
  if (/^[-+]?\.(inf|Inf|INF|nan|NaN|NAN)$/.test(written)) return "is no finite number; put it in quotes";
  const digits = /^[-+.\d]/.test(written) ? written.replaceAll("_", "") : "";
  const [, sign = "", based] =
    /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+)$/i.exec(digits.replace(/^([-+]?0)(?=[0-7]+$)/, "$1o")) ?? [];
  const decimal = based ? `${sign}${BigInt(based)}` : digits;
  const word = WORDS.find(([pattern]) => pattern.test(written));
  if (word) node.value = word[1];
  if (!/^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i.test(decimal)) return undefined;
  node.value = Number(decimal);
  return losesDigits(decimal) ? LONG_NUMBER : undefined;
}

/** Resolves a document's scalars, and returns the first node that no map in a variables file could equal. */
function firstFault(document: Document): [Node, string] | undefined {
  const faults: [Node, string][] = [];
  visit(document, {
    Node(place, node) {
      const note = (fault: string | false | undefined): unknown => fault && faults.push([node, fault]);
      note(node.tag && !/^!$|:(str|int|float|bool|null|map|seq)$/.test(node.tag) && "has a tag; write a plain value");
      if (isScalar(node)) note(resolveScalar(node));
      if (place !== "key") return;
      note((!isScalar(node) || node.value === null) && "has a key that is no text; put it in quotes");
      note(isScalar(node) && node.value === "__proto__" && `has a key that ${RESERVED_NAME}`);
    },
  });
  return faults[0];
}

/** Parses YAML documents as Helm and kubectl do, or returns an error message. It quotes nothing, as they may be secret. */
export function parseYaml(text: string): unknown[] | string {
  const parsed = parseDocuments(text, { schema: "failsafe", merge: true });
  if (typeof parsed === "string") return parsed;
  const documents = parsed.filter(({ contents }) => !isScalar(contents) || contents.value !== "");
  const [node, fault] = documents.map(firstFault).find(Boolean) ?? [];
  if (node) return `its line ${lineAt(text, node.range?.[0] ?? 0)} ${fault}`;
  const values = documents.map((document) => valueWithin(document, DEEPEST));
  return values.includes(undefined)
    ? `its YAML aliases cannot be expanded, or it is nested more than ${DEEPEST} deep; write the values out flat`
    : values;
}

/** Parses a values file, or returns an error message. */
export function parseValues(text: string): Record<string, unknown> | string {
  const documents = parseYaml(text);
  if (typeof documents === "string") return documents;
  const [values = {}, ...others] = documents;
  if (others.length > 0) return "holds several YAML documents; merge them into one";
  return isMap(values) ? values : "not a YAML mapping; write the values themselves, as no file is read";
}
