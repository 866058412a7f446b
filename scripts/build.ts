/** `npm run build`: compiles lib/ to dist/, as JavaScript with declarations. */
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { compileLazily } from "../loader/compile";

const ROOT = join(__dirname, "..");
const dist = join(ROOT, "dist");

rmSync(dist, { recursive: true, force: true });
for (const file of readdirSync(join(ROOT, "lib"), { recursive: true, encoding: "utf8" })) {
  if (!file.endsWith(".ts")) continue;
  const source = join(ROOT, "lib", file);
  const { code } = compileLazily(readFileSync(source, "utf8"), source);
  const target = join(dist, file.replace(/\.ts$/, ".js"));
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, code);
}
chmodSync(join(dist, "cli/clusters.js"), 0o755);

const tsc = [require.resolve("typescript/bin/tsc"), "--project", join(ROOT, "tsconfig.build.json"), "--outDir", dist];
execFileSync(process.execPath, tsc, { stdio: "inherit" });
