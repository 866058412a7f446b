import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { Api, isPublic } from "../../scripts/reference/api";
import { constructPages } from "../../scripts/reference/constructs";

const DOCS = join(__dirname, "../../docs");
const api = new Api();
const pages = constructPages(api);

test.each(Object.keys(pages))("docs/%s is what `npm run generate` writes", (page) => {
  expect(readFileSync(join(DOCS, page), "utf8")).toBe(pages[page]);
});

test("docs/constructs has no other page", () => {
  const made = Object.keys(pages).filter((page) => page.startsWith("constructs/"));
  expect(
    readdirSync(join(DOCS, "constructs"))
      .map((name) => `constructs/${name}`)
      .sort(),
  ).toEqual(made.sort());
});

test("a construct's section has its props, inherited ones too, and its members", () => {
  const section = /## Network\n[^]*?(?=\n## )/.exec(pages["constructs/aws.md"]!)![0];
  expect(section).toContain("| `clusterName` | `string` | required |");
  expect(section).toContain("| `vpcCidr` | `string` | 10.0.0.0/16 |");
  expect(section).toContain("| `connections: Connections` | Opens ports");
  expect(section).not.toContain("egressBeyond");
});

/** The named types of ours in what a user of a declaration sees: not in bodies, nor in private members. */
function typesIn(node: ts.Node): ts.Symbol[] {
  const isProperty = ts.isParameter(node) && ts.isParameterPropertyDeclaration(node, node.parent);
  if (ts.isBlock(node) || (ts.isClassElement(node) && !isProperty && !isPublic(node))) return [];
  const isInternal =
    ts.isParameter(node) &&
    ts.isConstructorDeclaration(node.parent) &&
    !api.values.has(api.checker.getTypeAtLocation(node.parent.parent).symbol);
  if (isInternal && !(isProperty && isPublic(node))) return [];
  const name = ts.isTypeReferenceNode(node)
    ? node.typeName
    : ts.isExpressionWithTypeArguments(node)
      ? node.expression
      : undefined;
  const symbol = name && api.checker.getSymbolAtLocation(name);
  // A binding's arguments are private.
  if (ts.isExpressionWithTypeArguments(node) && ts.isCallExpression(node.expression)) return [];
  const named = symbol
    ? [api.target(symbol)].filter((each) => api.fileOf(each) && !(each.flags & ts.SymbolFlags.TypeParameter))
    : [];
  const children: ts.Node[] = [];
  node.forEachChild((child) => void (child !== (node as any).initializer && children.push(child)));
  return [...named, ...children.flatMap(typesIn)];
}

/** These only compute other types. */
const isMachinery = (symbol: ts.Symbol) =>
  /^(config\/types|environments\/widened|platforms\/platform|terraform\/providers\/block)/.test(api.fileOf(symbol)!);

test("the root exports every type that its exports mention", () => {
  const reached = new Set(api.exports.values());
  for (const symbol of reached) {
    for (const each of symbol.declarations!.flatMap(typesIn)) if (!isMachinery(each)) reached.add(each);
  }
  const exported = new Set(api.exports.values());
  const missing = [...reached].filter((symbol) => !exported.has(symbol));
  expect(missing.map((symbol) => `${api.fileOf(symbol)} ${symbol.name}`).sort()).toEqual([]);
});
