import parse from "semver/functions/parse";
import { compareNames } from "./collections";
import { eachField, type Problem, type Rule } from "./problems";

/** This file has every provider and image version that the project chooses. Each add-on names its own chart. */

/** S3 state locking without DynamoDB needs 1.10, in Terraform and in OpenTofu. */
export const TERRAFORM_VERSION = ">= 1.10";

export const PROVIDER_VERSIONS = {
  aws: "~> 6.34",
  azuread: "~> 3.8",
  azurerm: "~> 4.74",
  external: "~> 2.3",
  helm: "~> 3.1",
  http: "~> 3.5",
  kubernetes: "~> 2.38",
  null: "~> 3.2",
  // Minor releases of the Proxmox provider have breaking changes, so its version is pinned exactly.
  proxmox: "0.111.1",
  random: "~> 3.9",
  tls: "~> 4.1",
} as const;

interface TalosRelease {
  /** The talos provider's version. It must match Talos, as it parses patches with its built-in Talos library. */
  readonly provider: string;
  readonly kubernetes: readonly string[];
}

const TALOS_RELEASES: Readonly<Record<string, TalosRelease>> = {
  "1.12": { provider: "~> 0.10.1", kubernetes: ["1.30", "1.31", "1.32", "1.33", "1.34", "1.35"] },
  "1.13": { provider: "~> 0.11.0", kubernetes: ["1.31", "1.32", "1.33", "1.34", "1.35", "1.36"] },
};

export const TALOS_VERSIONS = Object.keys(TALOS_RELEASES);

/** The tags of the images that are built for one Kubernetes minor version. */
export interface KubernetesImages {
  readonly clusterAutoscaler: string;
  readonly awsCloudController: string;
}

const KUBERNETES_IMAGES: Readonly<Record<string, KubernetesImages>> = {
  "1.30": { clusterAutoscaler: "v1.30.7", awsCloudController: "v1.30.10" },
  "1.31": { clusterAutoscaler: "v1.31.5", awsCloudController: "v1.31.9" },
  "1.32": { clusterAutoscaler: "v1.32.7", awsCloudController: "v1.32.8" },
  "1.33": { clusterAutoscaler: "v1.33.6", awsCloudController: "v1.33.4" },
  "1.34": { clusterAutoscaler: "v1.34.5", awsCloudController: "v1.34.3" },
  "1.35": { clusterAutoscaler: "v1.35.2", awsCloudController: "v1.35.2" },
  "1.36": { clusterAutoscaler: "v1.36.1", awsCloudController: "v1.36.1" },
};

export const IMAGES = {
  pause: "registry.k8s.io/pause:3.10",
  proportionalAutoscalerTag: "v1.10.3",
  podIdentityWebhook: "public.ecr.aws/eks/amazon-eks-pod-identity-webhook:v0.6.17",
  talosBackup: "ghcr.io/siderolabs/talos-backup:v0.1.0-beta.3",
} as const;

/** Returns a version without its leading `v`: `1.34.1` for `v1.34.1`. */
export function bareVersion(version: string): string {
  return version.replace(/^v/i, "");
}

/** Returns the minor version: `1.34` for `1.34.1` or `v1.34`. */
export function minorOf(version: string): string {
  return bareVersion(version).split(".").slice(0, 2).join(".");
}

function releaseRule(product: string, known: Readonly<Record<string, unknown>>, example: string): Rule<string> {
  return (version) => {
    if (parse(bareVersion(version))?.version !== bareVersion(version)) {
      return `not a full version; write all three numbers in quotes, as in "${example}"`;
    }
    const minors = Object.keys(known);
    if (minors.includes(minorOf(version))) return undefined;
    const isNewer = minors.every((minor) => compareNames(minorOf(version), minor) > 0);
    const why = isNewer ? `${product} ${minorOf(version)} is not supported yet; ` : "";
    return `${why}use a release of ${product} ${minors.join(", ")}`;
  };
}

export const talosVersionRule = releaseRule("Talos", TALOS_RELEASES, "v1.13.9");
export const kubernetesVersionRule = releaseRule("Kubernetes", KUBERNETES_IMAGES, "1.34.1");

/** The first Talos release that reads a component's flag as a list. Earlier ones of 1.13 document that, and refuse it. */
export const LISTED_FLAGS_SINCE = "1.13.6";

export function takesListedFlags(talosVersion: string): boolean {
  return compareNames(bareVersion(talosVersion), LISTED_FLAGS_SINCE) >= 0;
}

/** The versions that our controllers have images for. The plan asks EKS which of them it offers. */
export const EKS_VERSIONS = Object.keys(KUBERNETES_IMAGES);

/** Validates an EKS version. The patch number is optional, because EKS chooses the patch release itself. */
export const eksVersionRule: Rule<string> = (version) =>
  /^\d+\.\d+(\.\d+)?$/.test(bareVersion(version)) && minorOf(version) in KUBERNETES_IMAGES
    ? undefined
    : `write one of ${EKS_VERSIONS.join(", ")}, in quotes`;

function lookUp<T>(table: Readonly<Record<string, T>>, version: string): T {
  const entry = table[minorOf(version)];
  if (!entry) throw new RangeError(`Version ${version} is not one of ${Object.keys(table).join(", ")}`);
  return entry;
}

export function talosProviderVersion(talosVersion: string): string {
  return lookUp(TALOS_RELEASES, talosVersion).provider;
}

export function kubernetesImages(kubernetesVersion: string): KubernetesImages {
  return lookUp(KUBERNETES_IMAGES, kubernetesVersion);
}

/** Validates a Kubernetes version against the Talos release that will run it. */
export function runsOnTalosRule(talosVersion: string): Rule<string> {
  return (kubernetesVersion) => {
    const supported = TALOS_RELEASES[minorOf(talosVersion)]?.kubernetes;
    return !supported || supported.includes(minorOf(kubernetesVersion))
      ? undefined
      : `Talos ${minorOf(talosVersion)} runs Kubernetes ${supported[0]} to ${supported.at(-1)}; change one of the two versions`;
  };
}

/** Validates the Talos and Kubernetes versions in a construct's props. */
export function versionProblems(props: { talosVersion: string; kubernetesVersion: string }): Problem[] {
  const { talosVersion, kubernetesVersion } = props;
  return eachField({
    talosVersion: talosVersionRule(talosVersion),
    kubernetesVersion: kubernetesVersionRule(kubernetesVersion) ?? runsOnTalosRule(talosVersion)(kubernetesVersion),
  });
}

/** The default version of a tenant's vCluster chart, which vCluster Platform installs itself. */
export const VCLUSTER_VERSION = "0.36.1";

/** The vCluster releases that each platform release supports. Platform 4.13 changes the node template interface. */
const PLATFORM_RELEASES: Readonly<Record<string, readonly string[]>> = { "4.11": ["0.36"], "4.12": ["0.36", "0.37"] };
const VCLUSTER_RELEASES = Object.fromEntries(
  Object.values(PLATFORM_RELEASES).flatMap((minors) => minors.map((minor) => [minor, true])),
);

export const NODE_TEMPLATES = {
  aws: { repository: "https://github.com/loft-sh/vcluster-auto-nodes-aws.git", tag: "v0.1.0" },
  azure: { repository: "https://github.com/loft-sh/vcluster-auto-nodes-azure.git", tag: "v0.1.1" },
  gcp: { repository: "https://github.com/loft-sh/vcluster-auto-nodes-gcp.git", tag: "v0.1.1" },
} as const;

export const vclusterVersionRule = releaseRule("vCluster", VCLUSTER_RELEASES, VCLUSTER_VERSION);

export const platformVersionRule: Rule<string> = (version) => {
  if (Object.hasOwn(PLATFORM_RELEASES, minorOf(version))) return undefined;
  const newer = compareNames(minorOf(version), "4.13") >= 0;
  const why = newer
    ? "from 4.13 the platform silently drops our providers' network templates"
    : "too old for our tenants";
  return `${why}; use a release of ${Object.keys(PLATFORM_RELEASES).join(" or ")}`;
};

/** Validates a known vCluster version against the platform release that will run it. */
export function runsOnPlatformRule(platformVersion: string): Rule<string> {
  return (version) => {
    const supported = PLATFORM_RELEASES[minorOf(platformVersion)];
    return !supported || vclusterVersionRule(version) || supported.includes(minorOf(version))
      ? undefined
      : `platform ${minorOf(platformVersion)} runs vCluster ${supported.join(" and ")}; upgrade the platform first`;
  };
}

export const nodeTemplateTagRule: Rule<string> = (tag) =>
  /^v0\.1\.\d+$/.test(tag) ? undefined : "use a tag from v0.1.0 to v0.1.x; later templates need platform 4.13";
