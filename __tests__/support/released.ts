/** What a release publishes, as lines of text. `__tests__/released/` has them for each release. */
import { Command } from "commander";
import { Testing } from "cdktf";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";

export const FIRST_RELEASE = "b406cc6";
export const RELEASED = join(__dirname, "../released");

const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));

/** Types too, which no import could show. */
function exportedNames(file: string) {
  const { statements } = ts.createSourceFile(file, readFileSync(file, "utf8"), ts.ScriptTarget.Latest);
  return statements.flatMap((statement: any): string[] => {
    if (ts.isExportDeclaration(statement))
      return (statement.exportClause as any).elements.map(({ name }: any) => name.text);
    if (!statement.modifiers?.some(({ kind }: any) => kind === ts.SyntaxKind.ExportKeyword)) return [];
    return (statement.declarationList?.declarations ?? [statement]).map(({ name }: any) => name.text);
  });
}

function imports(root: string) {
  const sources = readdirSync(join(root, "lib"), { recursive: true, encoding: "utf8" });
  return Object.entries<string>(readJson(root, "package.json").exports).flatMap(([path, target]) => {
    if (!target.startsWith("./dist/")) return [`import ${path}`];
    const pattern = new RegExp(`^${target.slice("./dist/".length, -".js".length).replace("*", "(.+)")}\\.ts$`);
    return sources.flatMap((source) => {
      const match = pattern.exec(source);
      const names = match ? exportedNames(join(root, "lib", source)) : [];
      return names.map((name) => `import ${path.replace("*", match![1]!)} ${name}`);
    });
  });
}

async function commands(root: string) {
  const program = new Command("clusters");
  for (const folder of readdirSync(join(root, "lib/cli"), { recursive: true, encoding: "utf8" })) {
    if (!folder.endsWith("/command.ts")) continue;
    const module = await import(join(root, "lib/cli", folder));
    for (const [name, add] of Object.entries<any>(module)) if (name.startsWith("add")) add(program);
  }
  const lines = (command: Command, before: string): string[] => {
    const name = `${before} ${command.name()}`;
    const flags = command.options.map(({ long }) => `${name} ${long}`);
    return [name, ...flags, ...command.commands.flatMap((each) => lines(each, name))];
  };
  const scripts = Object.keys(readJson(root, "package.json").scripts).map((name) => `command npm run ${name}`);
  return [...lines(program, "command"), ...scripts];
}

/** The paths of the variables, at any depth and on any platform. */
function variables(schema: any, path = ""): string[] {
  if (typeof schema !== "object" || schema === null) return [];
  const { properties = {}, ...others } = schema;
  return [
    ...Object.entries(properties).flatMap(([name, inner]) => [
      `variable ${path}${name}`,
      ...variables(inner, `${path}${name}.`),
    ]),
    ...Object.values(others).flatMap((inner) => variables(inner, path)),
  ];
}

/** An address counts as kept while a `moved` block leads from it. */
async function stacks(root: string, envs: string) {
  const { createStack, loadEnvironments } = await import(join(root, "lib"));
  return (await loadEnvironments(envs)).flatMap((environment: any) => {
    const json = JSON.parse(Testing.synth(createStack(Testing.app(), environment)));
    const addresses = Object.entries<object>(json.resource).flatMap(([type, blocks]) =>
      Object.entries(blocks).flatMap(([name, { for_each: instances }]) =>
        typeof instances === "object"
          ? Object.keys(instances).map((key) => `${type}.${name}["${key}"]`)
          : `${type}.${name}`,
      ),
    );
    return [
      ...[...addresses, ...(json.moved ?? []).map(({ from }: any) => from)].map((address) => `address ${address}`),
      ...Object.keys(json.output).map((name) => `output ${name}`),
      ...Object.keys(json.variable ?? {}).map((name) => `input ${name}`),
    ].map((line) => `stack ${environment.name} ${line}`);
  });
}

/** What the product in `root` publishes, and makes of the variables files in `envs`. */
export async function surfaceOf(root: string, envs: string) {
  const schema = readJson(root, "variables.schema.json");
  const lines = [...imports(root), ...(await commands(root)), ...variables(schema), ...(await stacks(root, envs))];
  return [...new Set<string>(lines)].sort();
}

export const releasedSurface = (format: string) =>
  readFileSync(join(RELEASED, format, "surface.txt"), "utf8")
    .trimEnd()
    .split("\n");

/** The addresses and outputs of every stack in an app's output, each with the name that it gives its resource. */
export function addressesIn(outdir: string) {
  return readdirSync(join(outdir, "stacks")).flatMap((stack) => {
    const { resource, output = {} } = readJson(outdir, "stacks", stack, "cdk.tf.json");
    const blocks = Object.entries<object>(resource).flatMap(([type, ofType]) =>
      Object.entries(ofType).map(([id, { name }]) => `${type}.${id}${/^[\w./-]+$/.test(name ?? "") ? ` ${name}` : ""}`),
    );
    return [...blocks, ...Object.keys(output).map((name) => `output.${name}`)].map((line) => `${stack} ${line}`);
  });
}

export const releasedAddresses = (format: string) =>
  readFileSync(join(RELEASED, format, "addresses.txt"), "utf8")
    .trimEnd()
    .split("\n");
