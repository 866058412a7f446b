/** Turns TypeScript into CommonJS, without checking types. The compilers are loaded only when the cache misses. */
const fs = require("node:fs");
const { join, sep } = require("node:path");

/** Only a clone has this folder. An installed package has dist/ instead, which `compileLazily` built. */
const OWN_SOURCE = join(__dirname, "../lib") + sep;
const isOwnSource = (file) => file.startsWith(OWN_SOURCE);

/** Each import is loaded at its first use, so a stack costs only the provider modules that it builds with. */
function compileLazily(source, file, sourceMaps = false) {
  return require("@swc/core").transformSync(source, {
    filename: file,
    swcrc: false,
    sourceMaps,
    jsc: { target: "es2022", parser: { syntax: "typescript" } },
    // The annotation lets ES modules import our exports by name.
    module: { type: "commonjs", lazy: { patterns: [".*"] }, exportInteropAnnotation: true },
  });
}

/** Users' code loads its imports in the order written, because it may rely on their side effects. */
function compileEagerly(source, file, sourcemap = false) {
  return require("esbuild").transformSync(source, {
    loader: "ts",
    format: "cjs",
    target: "es2023",
    supported: { "dynamic-import": false },
    sourcefile: file,
    sourcemap,
  });
}

module.exports = {
  isOwnSource,
  compileLazily,
  /** Returns `{ code, map }`. The map, as JSON text, is made only on request. */
  compile: (source, file, withMap) => (isOwnSource(file) ? compileLazily : compileEagerly)(source, file, withMap),
  /** Code that other compilers or settings produced is not reused. */
  COMPILER_IDENTITY: [
    fs.readFileSync(__filename),
    require("esbuild/package.json").version,
    fs.existsSync(OWN_SOURCE) && require("@swc/core/package.json").version,
  ],
};
