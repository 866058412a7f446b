/** Lets `require` load TypeScript, and loads it and the libraries of a synth from cached bytecode. */
const fs = require("node:fs");
const Module = require("node:module");
const { dirname, sep } = require("node:path");
const { Script } = require("node:vm");
const cache = require("./cache");
const { compile, isOwnSource } = require("./compile");
const { requireOrDefer } = require("./deferred");
const { resolveQuickly } = require("./resolve");
const { trackSource } = require("./stack-traces");

/** Every synth loads these libraries, which are all plain CommonJS. cdktf brings its own dependencies along. */
const LIBRARY =
  /\/node_modules\/(cdktf\/|(cdktf-clusters|constructs|@cdktf\/(provider-\w+|hcl2json)|zod|yaml)\/(?!.*node_modules))/;

const PACKAGE = /.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

const isLibrary = (file) => LIBRARY.test(file.replaceAll(sep, "/"));

/** More than half of a provider binding is its source map. */
function withoutSourceMap(source) {
  const map = source.indexOf("\n//# sourceMappingURL=data:");
  return map < 0 ? source : source.subarray(0, map);
}

function load(module, file) {
  const isTypeScript = file.endsWith(".ts");
  const source = isTypeScript ? fs.readFileSync(file) : withoutSourceMap(fs.readFileSync(file));
  if (isTypeScript) trackSource(file, source);
  const hash = cache.digest(source);
  const known = cache.lookUp(file, hash);
  const code = isTypeScript ? (known?.code ?? compile(source.toString(), file).code) : undefined;
  const [opening, closing] = Module.wrapper;
  const script = new Script(`${opening}\n${(code ?? source.toString()).replace(/^#!.*/, "")}${closing}`, {
    filename: file,
    lineOffset: -1,
    cachedData: known?.bytecode,
  });
  if (!known || script.cachedDataRejected) cache.remember(file, { hash, code, script });
  const requireFrom = Object.assign((id) => requireOrDefer(module, id), require, {
    resolve: (id, options) => Module.createRequire(file).resolve(id, options),
    main: process.mainModule,
  });
  script.runInThisContext().call(module.exports, module.exports, requireFrom, module, file, dirname(file));
}

const loadJavaScript = require.extensions[".js"];
require.extensions[".js"] = (module, file) => (isLibrary(file) ? load : loadJavaScript)(module, file);
require.extensions[".ts"] = load;
resolveQuickly((file) => (isOwnSource(file) ? "lib" : isLibrary(file) && PACKAGE.exec(file)?.[0]));
