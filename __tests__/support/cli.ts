import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { folderWith } from "./folders";

export const ROOT = join(__dirname, "../..");

export function exec(command: string, args: string[], cwd: string, env = {}) {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) =>
    execFile(command, args, { cwd, env: { ...process.env, ENVS_DIR: "", ...env } }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    ),
  );
}

/** Runs the checkout's `clusters` in a folder. */
export const clusters = (cwd: string, ...args: string[]) =>
  exec(process.execPath, [join(ROOT, "loader/clusters.js"), ...args], cwd);

/** A copy of the project. Its packages are found in a folder above, so its cache of compiled code is its own. */
export function clone(name = "project") {
  const parent = folderWith();
  const dir = join(parent, name);
  mkdirSync(dirname(dir), { recursive: true });
  for (const part of ["cdktf.json", "package.json", "register.js", "loader", "main.ts", "lib", "envs"]) {
    cpSync(join(ROOT, part), join(dir, part), { recursive: true });
  }
  symlinkSync(join(ROOT, "node_modules"), join(parent, "node_modules"));
  return dir;
}

/** The text of every file under a folder, by its path there. */
export function contentsOf(dir: string) {
  const files = readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((file) =>
    statSync(join(dir, file)).isFile(),
  );
  return Object.fromEntries(files.sort().map((file) => [file, readFileSync(join(dir, file), "utf8")]));
}
