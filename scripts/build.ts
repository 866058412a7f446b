/** `npm run build`: compiles lib/ to dist/, as JavaScript with declarations. */
import { transformFileSync, type ModuleConfig } from "@swc/core";
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const ROOT = join(__dirname, "..");
const dist = join(ROOT, "dist");

/** Each import is loaded at its first use, so a construct costs only the provider modules that it builds with. */
const LAZY_COMMONJS = {
  type: "commonjs",
  lazy: { patterns: [".*"] },
  // Lets ES modules import our exports by name.
  exportInteropAnnotation: true,
} as unknown as ModuleConfig; // swc's declarations lack both settings

rmSync(dist, { recursive: true, force: true });
for (const file of readdirSync(join(ROOT, "lib"), { recursive: true, encoding: "utf8" })) {
  if (!file.endsWith(".ts")) continue;
  const { code } = transformFileSync(join(ROOT, "lib", file), {
    swcrc: false,
    jsc: { target: "es2022", parser: { syntax: "typescript" } },
    module: LAZY_COMMONJS,
  });
  const target = join(dist, file.replace(/\.ts$/, ".js"));
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, code);
}
chmodSync(join(dist, "cli/clusters.js"), 0o755);

const tsc = [require.resolve("typescript/bin/tsc"), "--project", join(ROOT, "tsconfig.build.json"), "--outDir", dist];
execFileSync(process.execPath, tsc, { stdio: "inherit" });
