/**
 * `npm run test:install`: starts projects as a user would, for the tests of the package. It needs the npm registry, so it
 * runs outside the rig. The tarball has the working tree, and the git URL the last commit.
 */
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { CHECKOUT } from "./rig/tools";
import { INSTALLED, PROJECTS, TERRAIN } from "./support/installed";

const env = {
  ...process.env,
  // Without the checkout's own programs, which `npm run` puts first.
  PATH: process.env
    .PATH!.split(":")
    .filter((dir) => !dir.includes("node_modules"))
    .join(":"),
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_loglevel: "error",
};

function run(cwd: string, command: string, ...args: string[]) {
  console.log(`${cwd}: ${command} ${args.join(" ")}`);
  return execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
}

function emptyProject(dir: string) {
  mkdirSync(dir);
  writeFileSync(join(dir, "package.json"), "{}\n");
  return dir;
}

/** `init` makes a new folder. It needs none of the peer dependencies. */
function fromTarball({ dir, platform }: typeof PROJECTS.tarball) {
  run(CHECKOUT, "npm", "pack", "--pack-destination", INSTALLED);
  const tarball = readdirSync(INSTALLED).find((name) => name.endsWith(".tgz"))!;
  const launcher = emptyProject(join(INSTALLED, "launcher"));
  run(launcher, "npm", "install", "--legacy-peer-deps", `../${tarball}`);
  run(launcher, "node_modules/.bin/clusters", "init", dir, "--platform", platform);
  run(dir, "npm", "install");
  run(launcher, "node_modules/.bin/clusters", "init", TERRAIN, "--terrain");
  run(TERRAIN, "npm", "install");
}

/** `init` runs where the package is already installed, and prints what package.json lacks. */
function fromGit({ dir, platform }: typeof PROJECTS.git) {
  const commit = run(CHECKOUT, "git", "rev-parse", "HEAD").trim();
  run(emptyProject(dir), "npm", "install", `git+${pathToFileURL(CHECKOUT).href}#${commit}`);
  const printed = run(dir, "node_modules/.bin/clusters", "init", ".", "--platform", platform);
  run(dir, "sh", "-c", /npm pkg set .*/.exec(printed)![0]);
  run(dir, "npm", "install");
}

rmSync(INSTALLED, { recursive: true, force: true });
mkdirSync(INSTALLED, { mode: 0o700 });
fromTarball(PROJECTS.tarball);
fromGit(PROJECTS.git);
