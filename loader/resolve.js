/** Finds imports with few looks at the disk. Node's own search reads package scopes and tries five extensions. */
const { existsSync } = require("node:fs");
const Module = require("node:module");
const { extname, join } = require("node:path");

/**
 * Applies the shortcuts to the files for which `packageOf` returns a folder. Such a package must have no two files that
 * differ only in their extension, and no node_modules below its root.
 */
function resolveQuickly(packageOf) {
  const resolveFilename = Module._resolveFilename;
  const dependencies = new Map();
  Module._resolveFilename = function (id, parent, isMain, options) {
    const search = () => resolveFilename.call(this, id, parent, isMain, options);
    const root = parent?.filename && !options?.paths && packageOf(parent.filename);
    if (!root) return search();
    if (id.startsWith(".")) {
      const extension = extname(parent.filename);
      const file = join(parent.path, id.endsWith(extension) ? id : id + extension);
      return file in Module._cache || existsSync(file) ? file : search();
    }
    const key = `${root} -> ${id}`;
    if (!dependencies.has(key)) dependencies.set(key, search());
    return dependencies.get(key);
  };
}

module.exports = { resolveQuickly };
