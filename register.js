/**
 * `node --require ./register.js main.ts` runs a CDKTF app from its TypeScript, without checking types.
 *
 * Compiled code is kept in node_modules/.cache. Every run reads each source file and uses an entry only if it was made
 * from the same text, so the cache can be deleted at any time and is never stale. A damaged cache is made again.
 */
/* eslint-disable @typescript-eslint/no-require-imports -- this runs before TypeScript can be loaded */
/* global process, __filename */
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const Module = require("node:module");
const { dirname, resolve, sep } = require("node:path");
const v8 = require("node:v8");
const { Script } = require("node:vm");

// The HCL parser is WebAssembly that runs for milliseconds. Optimizing it would take longer than all the rest of synth.
v8.setFlagsFromString("--no-wasm-tier-up");
v8.setFlagsFromString("--no-wasm-dynamic-tiering");

/** The libraries that every synth loads, all of them plain CommonJS. cdktf brings its own dependencies along. */
const LIBRARY =
  /\/node_modules\/(cdktf\/|(cdktf-clusters|constructs|@cdktf\/(provider-\w+|hcl2json)|zod|yaml)\/(?!.*node_modules))/;

const digest = (data) => createHash("sha1").update(data).digest("hex");
const DIGEST_LENGTH = 40;

const compilers = [process.version, process.arch, require("esbuild/package.json").version, fs.readFileSync(__filename)];
const cacheFile = resolve("node_modules/.cache/cdktf-clusters", digest([process.cwd(), ...compilers].join()));

/** By file: the digest of its source, its JavaScript if that differs, and V8's bytecode. */
const cache = readCache();
const compiledNow = new Map();

/** The file begins with a digest of the rest, because V8 does not verify bytecode and crashes if it is damaged. */
function readCache() {
  try {
    const bytes = fs.readFileSync(cacheFile);
    const entries = bytes.subarray(DIGEST_LENGTH);
    return bytes.toString("latin1", 0, DIGEST_LENGTH) === digest(entries) ? v8.deserialize(entries) : new Map();
  } catch {
    return new Map();
  }
}

/** At exit, when the bytecode includes the functions that ran. */
function writeCache() {
  if (compiledNow.size === 0) return;
  for (const [file, { script, ...entry }] of compiledNow) {
    cache.set(file, { ...entry, bytecode: script.createCachedData() });
  }
  const entries = v8.serialize(cache);
  const staged = `${cacheFile}.${process.pid}`;
  try {
    fs.mkdirSync(dirname(cacheFile), { recursive: true });
    try {
      fs.writeFileSync(staged, digest(entries));
      fs.appendFileSync(staged, entries);
      fs.renameSync(staged, cacheFile);
    } finally {
      fs.rmSync(staged, { force: true });
    }
  } catch {
    // A read-only project or a full disk only makes the next run slower.
  }
}

function transpile(source, file) {
  return require("esbuild").transformSync(source, {
    loader: "ts",
    format: "cjs",
    target: "es2023",
    supported: { "dynamic-import": false },
    sourcefile: file,
  }).code;
}

/** More than half of a provider binding is its source map. */
function withoutSourceMap(source) {
  const map = source.indexOf("\n//# sourceMappingURL=data:");
  return map < 0 ? source : source.subarray(0, map);
}

function load(module, file) {
  const isTypeScript = file.endsWith(".ts");
  const source = isTypeScript ? fs.readFileSync(file) : withoutSourceMap(fs.readFileSync(file));
  const hash = digest(source);
  const known = cache.get(file)?.hash === hash ? cache.get(file) : undefined;
  const code = isTypeScript ? (known?.code ?? transpile(source.toString(), file)) : undefined;
  const script = new Script(Module.wrap((code ?? source.toString()).replace(/^#!.*/, "")), {
    filename: file,
    cachedData: known?.bytecode,
  });
  if (!known || script.cachedDataRejected) compiledNow.set(file, { hash, code, script });
  const requireFrom = Object.assign((id) => module.require(id), require, {
    resolve: (id, options) => Module.createRequire(file).resolve(id, options),
    main: process.mainModule,
  });
  script.runInThisContext().call(module.exports, module.exports, requireFrom, module, file, dirname(file));
}

const loadJavaScript = require.extensions[".js"];
require.extensions[".js"] = (module, file) =>
  LIBRARY.test(file.replaceAll(sep, "/")) ? load(module, file) : loadJavaScript(module, file);
require.extensions[".ts"] = load;
process.on("exit", writeCache);

// CDKTF records a whole stack trace for every token, only to add it to the rare error in resolving one.
if (process.env.CDKTF_LOG_LEVEL?.toLowerCase() !== "debug") {
  require("cdktf/lib/tokens/private/stack-trace").captureStackTrace = () => [];
}
