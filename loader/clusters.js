#!/usr/bin/env node
/** The `clusters` command. In a clone it runs the source, so that it is never older than what synth runs. */
const { existsSync } = require("node:fs");
const { join } = require("node:path");

const root = join(__dirname, "..");
if (existsSync(join(root, "lib"))) {
  // The loader keeps its cache under the folder in which it starts.
  const cwd = process.cwd();
  process.chdir(root);
  require("./index");
  process.chdir(cwd);
  require("../lib/cli/clusters.ts");
} else {
  require("../dist/cli/clusters.js");
}
