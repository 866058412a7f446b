import { join, relative } from "node:path";
import ts from "typescript";

const LIB = join(__dirname, "../../lib");

/** The package's root, as the compiler sees it. */
export class Api {
  readonly checker: ts.TypeChecker;
  /** The exports, by the name under which they are exported. */
  readonly exports: ReadonlyMap<string, ts.Symbol>;

  /** What a program can import as a value. Any other class is one that only the package builds. */
  readonly values: ReadonlySet<ts.Symbol>;

  constructor() {
    const index = join(LIB, "index.ts");
    const options = { strict: true, module: ts.ModuleKind.Node16, target: ts.ScriptTarget.ES2023, types: ["node"] };
    const program = ts.createProgram([index], options);
    this.checker = program.getTypeChecker();
    const root = this.checker.getSymbolAtLocation(program.getSourceFile(index) as ts.SourceFile) as ts.Symbol;
    const exported = this.checker.getExportsOfModule(root);
    this.exports = new Map(exported.map((symbol) => [symbol.name, this.target(symbol)]));
    const values = exported.filter(({ declarations = [] }) => !declarations.some(ts.isTypeOnlyExportDeclaration));
    this.values = new Set(values.map((symbol) => this.target(symbol)));
  }

  /** Follows an import or an export to the declaration. */
  target(symbol: ts.Symbol): ts.Symbol {
    return symbol.flags & ts.SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol;
  }

  /** Returns the path in lib/ of the file that declares something, or undefined if it is not ours. */
  fileOf(symbol: ts.Symbol): string | undefined {
    const path = relative(LIB, symbol.declarations?.[0]?.getSourceFile().fileName ?? "/").replaceAll("\\", "/");
    return path.startsWith("..") ? undefined : path;
  }
}

export function isPublic(declaration: ts.Declaration): boolean {
  return !(ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier);
}
