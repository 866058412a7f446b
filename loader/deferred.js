/** Delays the modules that libraries load at start-up and that a synth rarely uses. Together they are some 350 files. */

/** Each pattern matches "the file that requires -> what it requires". */
const DEFERRED = [
  // CDKTF uses these for zipped assets, and for checking Terraform's version.
  /\/cdktf\/lib\/.* -> (archiver|semver)$/,
  /\/zod\/v4\/locales\/index\.cjs -> /,
];

/** Returns the module, or a proxy that loads it when it is first called or read. */
function requireOrDefer(module, id) {
  const edge = `${module.filename.replaceAll("\\", "/")} -> ${id}`;
  if (!DEFERRED.some((pattern) => pattern.test(edge))) return module.require(id);
  return new Proxy(() => undefined, {
    apply: (_, self, args) => module.require(id).apply(self, args),
    // Compiled imports ask every module for this mark, which none of these has.
    get: (_, key) => (key === "__esModule" ? undefined : module.require(id)[key]),
  });
}

module.exports = { requireOrDefer };
