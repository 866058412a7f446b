import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";

export const CHECKOUT = resolve(__dirname, "../../..");

/** Of the control plane in environment.yml. */
export const KUBERNETES_VERSION = "1.34";

const PLATFORM = `linux_${process.arch === "x64" ? "amd64" : process.arch}`;

export const toolsDir = () => resolve(process.env.TOOLS_DIR || join(CHECKOUT, ".tools/env"));

/** The providers, laid out as a `filesystem_mirror`. */
export const providerMirror = () => join(toolsDir(), "plugins");

/** Where a mirror holds a provider's binary, for Terraform and for OpenTofu. `source` is as in "bpg/proxmox". */
export const providerPaths = (source: string, version: string, mirror = providerMirror()) =>
  ["registry.terraform.io", "registry.opentofu.org"].map((host) =>
    join(mirror, host, source, version, PLATFORM, `terraform-provider-${basename(source)}_v${version}`),
  );

/** The folder of a Node that CDK Terrain's command runs on. It is kept off PATH, where the tests' own Node is. */
export const newerNodeDir = () => join(toolsDir(), "node22/bin");

const CONDA_FORGE = ["--override-channels", "--channel", "conda-forge"];

export function installNewerNode() {
  if (existsSync(join(newerNodeDir(), "node"))) return;
  const prefix = join(newerNodeDir(), "..");
  execFileSync("micromamba", ["create", "--yes", "--quiet", "--prefix", prefix, ...CONDA_FORGE, "nodejs=22.22"], {
    stdio: "inherit",
  });
}

/** Installs environment.yml, unless this very file is what the folder was installed from. */
export function installTools() {
  const file = join(CHECKOUT, "environment.yml");
  const hash = createHash("sha256").update(readFileSync(file)).digest("hex");
  const stamp = join(toolsDir(), "environment.sha256");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === hash) return;

  if (spawnSync("micromamba", ["--version"]).error) {
    throw new Error("The rig installs its tools with micromamba, which is not on PATH. Install it and run this again.");
  }
  console.log(`Installing the tools of environment.yml into ${toolsDir()}`);
  const verb = existsSync(join(toolsDir(), "conda-meta")) ? "install" : "create";
  const source = ["--file", file, ...CONDA_FORGE];
  execFileSync("micromamba", [verb, "--yes", "--quiet", "--prefix", toolsDir(), ...source], { stdio: "inherit" });

  // OpenTofu looks under its own registry's name, and follows links to files but not to folders.
  const tofuMirror = join(providerMirror(), "registry.opentofu.org");
  rmSync(tofuMirror, { recursive: true, force: true });
  execFileSync("cp", ["-rs", join(providerMirror(), "registry.terraform.io"), tofuMirror]);
  writeFileSync(stamp, hash);
}
