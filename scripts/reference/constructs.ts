import ts from "typescript";
import { sortedEntries } from "../../lib/core/collections";
import { Api, isPublic } from "./api";
import { GENERATED_FROM_CODE, table } from "./markdown";

/** The pages in docs/constructs, each with the beginnings of the paths in lib/ that it covers. The first match wins. */
const PAGES: Readonly<Record<string, readonly [title: string, ...paths: string[]]>> = {
  eks: ["EKS", "modules/aws/eks/"],
  aws: ["AWS", "modules/aws/"],
  talos: ["Talos and pools", "modules/talos/", "modules/pools/", "modules/omni/"],
  "on-premises": ["Proxmox and bare metal", "modules/proxmox/", "modules/metal/"],
  addons: ["Add-ons", "modules/addons/"],
  workloads: ["Workloads", "modules/workloads/"],
  vcluster: ["vCluster Auto Nodes", "modules/vcluster/"],
  stacks: ["Stacks and environments", "core/", "terraform/", "features/", "platforms/", "environments/", "cli/"],
};

/** What the reference of the variables covers, or what only the project's own code builds. */
const LEFT_OUT =
  /^(compat\/|terraform\/providers\/|spec\/|config\/|environments\/variables|(features|platforms)\/.*(resolve|variables)\.ts)/;

const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();
const code = (text: string): string => (text.includes("`") ? `\`\` ${text} \`\`` : `\`${text}\``);

/** Markdown would take `<stack>` outside code for HTML. */
function prose(parts: ts.SymbolDisplayPart[] | undefined): string {
  return oneLine(ts.displayPartsToString(parts)).replace(/`[^`]*`|</g, (found) => (found === "<" ? "&lt;" : found));
}

class Reference {
  constructor(private readonly api: Api) {}

  section(name: string, symbol: ts.Symbol): string | undefined {
    const { checker } = this.api;
    const { flags } = symbol;
    if (flags & ts.SymbolFlags.Class) return this.blocks(name, symbol, ...this.ofClass(name, symbol));
    if (flags & ts.SymbolFlags.Function) {
      const [signature] = checker.getTypeOfSymbol(symbol).getCallSignatures();
      return this.blocks(name, signature, code(name + this.signature(signature as ts.Signature)));
    }
    // A construct's props are in its own section.
    const isProps = name.endsWith("Props") && this.api.exports.has(name.slice(0, -"Props".length));
    if (!(flags & ts.SymbolFlags.Interface) || isProps) return undefined;
    return this.blocks(name, symbol, this.props("Field", checker.getDeclaredTypeOfSymbol(symbol)));
  }

  private blocks(name: string, documented: ts.Symbol | ts.Signature | undefined, ...more: string[]): string {
    return [`## ${name}`, this.comment(documented), ...more].filter(Boolean).join("\n\n");
  }

  private comment(documented: ts.Symbol | ts.Signature | undefined): string {
    return prose(documented?.getDocumentationComment(this.api.checker));
  }

  /** Types are quoted from the source, as the compiler would print what each alias stands for. */
  private typeOf(symbol: ts.Symbol): string {
    const { checker } = this.api;
    const written = (symbol.declarations?.[0] as ts.PropertySignature | undefined)?.type?.getText();
    const text = written ?? checker.typeToString(checker.getBaseTypeOfLiteralType(checker.getTypeOfSymbol(symbol)));
    return oneLine(text.replace(/\/\*\*[^]*?\*\//g, "").replaceAll("readonly ", "")).replace(
      /Readonly<(Record<.*>)>/,
      "$1",
    );
  }

  private parameters(signature: ts.Signature): string {
    const each = signature.parameters.map((parameter) => {
      const declaration = parameter.valueDeclaration as ts.ParameterDeclaration;
      const name = ts.isIdentifier(declaration.name) ? parameter.name : "props";
      const rest = declaration.dotDotDotToken ? "..." : "";
      return `${rest}${name}${this.api.checker.isOptionalParameter(declaration) ? "?" : ""}: ${this.typeOf(parameter)}`;
    });
    return `(${each.join(", ")})`;
  }

  private signature(signature: ts.Signature): string {
    const returned = (signature.declaration as ts.SignatureDeclaration).type?.getText() ?? "void";
    return `${this.parameters(signature)}: ${oneLine(returned)}`;
  }

  private props(heading: string, type: ts.Type): string {
    const isOptional = (symbol: ts.Symbol): boolean => Boolean(symbol.flags & ts.SymbolFlags.Optional);
    const rows = [...type.getProperties()]
      .sort((a, b) => Number(isOptional(a)) - Number(isOptional(b)))
      .map((symbol) => {
        const usual = symbol.getJsDocTags(this.api.checker).find(({ name }) => name === "default")?.text;
        const given = isOptional(symbol) ? prose(usual) : "required";
        return [code(symbol.name), code(this.typeOf(symbol)), given, this.comment(symbol)];
      });
    return table([heading, "Type", "Default", "Meaning"], rows);
  }

  private ofClass(name: string, symbol: ts.Symbol): string[] {
    const { checker } = this.api;
    const instance = checker.getDeclaredTypeOfSymbol(symbol) as ts.InterfaceType;
    const [base] = checker.getBaseTypes(instance);
    const constructor = checker
      .getTypeOfSymbol(symbol)
      .getConstructSignatures()
      .find(({ declaration }) => this.api.values.has(symbol) && (!declaration || isPublic(declaration)));
    const props =
      constructor?.parameters[2] && checker.getNonNullableType(checker.getTypeOfSymbol(constructor.parameters[2]));
    const isOwn = (member: ts.Symbol): boolean =>
      Boolean(
        member.declarations?.some(
          (each) =>
            isPublic(each) &&
            !(ts.getCombinedModifierFlags(each) & ts.ModifierFlags.Override) &&
            ts.findAncestor(each, ts.isClassDeclaration) === symbol.valueDeclaration,
        ),
      );
    const members = instance
      .getProperties()
      .filter(isOwn)
      .map((member) => {
        const [call] = member.flags & ts.SymbolFlags.Method ? checker.getTypeOfSymbol(member).getCallSignatures() : [];
        const optional = member.flags & ts.SymbolFlags.Optional ? "?" : "";
        return [
          code(member.name + (call ? this.signature(call) : `${optional}: ${this.typeOf(member)}`)),
          this.comment(member),
        ];
      });
    const inherits =
      base && this.api.fileOf(base.symbol) ? `It also has the members of ${code(base.symbol.name)}.` : "";
    return [
      [constructor ? code(`new ${name}${this.parameters(constructor)}`) : "", inherits].filter(Boolean).join("\n\n"),
      props && constructor.parameters[0]?.name === "scope" && !props.getProperty("spec")
        ? this.props("Prop", props)
        : "",
      table(["Member", "Meaning"], members),
    ];
  }
}

/** The reference of the root's classes, functions and interfaces, by path in docs/. */
export function constructPages(api = new Api()): Record<string, string> {
  const reference = new Reference(api);
  const sections = new Map(Object.keys(PAGES).map((page) => [page, [] as [name: string, text: string][]]));
  for (const [name, symbol] of sortedEntries(Object.fromEntries(api.exports))) {
    const file = api.fileOf(symbol) ?? "";
    const text = !LEFT_OUT.test(file) && reference.section(name, symbol);
    if (!text) continue;
    const [page = ""] =
      Object.entries(PAGES).find(([, [, ...paths]]) => paths.some((path) => file.startsWith(path))) ?? [];
    const ofPage = sections.get(page);
    if (!ofPage) throw new Error(`${name} is in lib/${file}, which no page covers; add its folder to PAGES`);
    ofPage.push([name, text]);
  }
  const text = (...blocks: string[]): string => `${[GENERATED_FROM_CODE, ...blocks].join("\n\n")}\n`;
  const intro =
    "All of these are exported by `cdktf-clusters`. [As a library](library.md) explains how they fit together.";
  const pages = sortedEntries(PAGES).map(([page, [title]]) => ({ page, title, entries: sections.get(page) ?? [] }));
  const lists = pages.flatMap(({ page, title, entries }) => [
    `## ${title}`,
    entries.map(([name]) => `[${name}](constructs/${page}.md#${name.toLowerCase()})`).join(",\n"),
  ]);
  return {
    "constructs.md": text("# Constructs", intro, ...lists),
    ...Object.fromEntries(
      pages.map(({ page, title, entries }) => [
        `constructs/${page}.md`,
        text(`# ${title}`, ...entries.map(([, section]) => section)),
      ]),
    ),
  };
}
