/** The programs that upstream publishes as Go modules, installed by name and version with Go's own client. */
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { IMAGES, kubernetesImages, PROVIDER_VERSIONS } from "../../../lib/core/versions";
import type { Environment } from "../../../lib/platforms";
import { KUBERNETES_VERSION, providerPaths, toolsDir } from "./tools";

/** The path to get, its version, and the program's package below that path. */
const GO_PROGRAMS = {
  "terraform-provider-proxmox": ["github.com/bpg/terraform-provider-proxmox", `v${PROVIDER_VERSIONS.proxmox}`],
  "aws-cloud-controller-manager": [
    "k8s.io/cloud-provider-aws/cmd/aws-cloud-controller-manager",
    kubernetesImages(KUBERNETES_VERSION).awsCloudController,
  ],
  "amazon-eks-pod-identity-webhook": [
    "github.com/aws/amazon-eks-pod-identity-webhook",
    IMAGES.podIdentityWebhook.split(":")[1]!,
  ],
  "csi-provisioner": ["github.com/kubernetes-csi/external-provisioner/v6", "v6.3.0", "/cmd/csi-provisioner"],
} as const;

export type GoProgram = keyof typeof GO_PROGRAMS;

export const goProgram = (name: GoProgram) => join(toolsDir(), "go", `${name}_${GO_PROGRAMS[name][1]}`);

export const installedGoProgram = (name: GoProgram) => (existsSync(goProgram(name)) ? goProgram(name) : undefined);

/** Those that every run needs. The others take too long to compile for CI, and their tests skip without them. */
export const ESSENTIAL_GO_PROGRAMS: GoProgram[] = ["terraform-provider-proxmox", "aws-cloud-controller-manager"];

/** Those that a rehearsal of the environment runs. */
export function goProgramsFor({ platform, spec }: Environment): GoProgram[] {
  const { isOn, enabled } = spec.addons["aws-cloud-controller-manager"] ?? {};
  const installsController = isOn && enabled !== false && !("management" in spec && spec.management === "manual");
  return [
    ...(platform === "proxmox" ? (["terraform-provider-proxmox"] as const) : []),
    ...(installsController ? (["aws-cloud-controller-manager"] as const) : []),
    ...(platform === "aws" && Object.keys(spec.workloads.serviceAccounts).length > 0
      ? (["amazon-eks-pod-identity-webhook"] as const)
      : []),
  ];
}

/** Without inlining and debug information, these compile in about two thirds of the time. */
const BUILD_FLAGS = ["-trimpath", "-gcflags=all=-l -dwarf=false", "-ldflags=-s -w"];

/** `go install` would also ask for the module's list of versions, which not every proxy serves. */
function install(name: GoProgram) {
  const [path, version, below = ""] = GO_PROGRAMS[name];
  if (spawnSync("go", ["version"]).error) {
    throw new Error(`The rig installs ${name} with Go, which is not on PATH. Install Go 1.26 and run this again.`);
  }
  console.log(`Installing ${path}@${version}, which takes some minutes`);
  const cwd = mkdtempSync(join(tmpdir(), "go-"));
  const env = { ...process.env, CGO_ENABLED: "0", GOGC: "300" };
  const go = (...args: string[]) => execFileSync("go", args, { cwd, env, stdio: "pipe" });
  try {
    go("mod", "init", "rig");
    go("get", `${path}@${version}`);
    go("build", "-mod=mod", ...BUILD_FLAGS, "-o", goProgram(name), path + below);
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** Installs those that are missing. It needs the Go module proxy, so it runs outside the rig. */
export function installGoPrograms(names = Object.keys(GO_PROGRAMS) as GoProgram[]) {
  for (const name of names) if (!existsSync(goProgram(name))) install(name);
  if (!names.includes("terraform-provider-proxmox")) return;
  for (const link of providerPaths("bpg/proxmox", PROVIDER_VERSIONS.proxmox).filter((path) => !existsSync(path))) {
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(goProgram("terraform-provider-proxmox"), link);
  }
}
