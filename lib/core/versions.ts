import parse from "semver/functions/parse";
import { compareNames } from "./collections";
import type { Rule } from "./problems";

/** Every provider, chart and image version that the project chooses stands in this file. */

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
  // Its minor releases break, so the pin is exact.
  proxmox: "0.111.1",
  random: "~> 3.9",
} as const;

interface TalosRelease {
  /** The provider parses patches with the Talos library it was built on, so the two move together. */
  readonly provider: string;
  readonly kubernetes: readonly string[];
  /** The chart of NVIDIA's device plugin that Talos tests this release with, where that is not the one in `CHARTS`. */
  readonly devicePlugin?: string;
}

const TALOS_RELEASES: Readonly<Record<string, TalosRelease>> = {
  "1.12": {
    provider: "~> 0.10.1",
    kubernetes: ["1.30", "1.31", "1.32", "1.33", "1.34", "1.35"],
    devicePlugin: "0.18.0",
  },
  "1.13": { provider: "~> 0.11.0", kubernetes: ["1.31", "1.32", "1.33", "1.34", "1.35", "1.36"] },
};

/** Images that are built for one Kubernetes minor. */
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

export interface Chart {
  readonly repository: string;
  readonly version: string;
}

export const CHARTS = {
  cilium: { repository: "https://helm.cilium.io/", version: "1.19.6" },
  "aws-cloud-controller-manager": { repository: "https://kubernetes.github.io/cloud-provider-aws", version: "0.0.11" },
  "cluster-autoscaler": { repository: "https://kubernetes.github.io/autoscaler", version: "9.59.0" },
  "aws-load-balancer-controller": { repository: "https://aws.github.io/eks-charts", version: "3.5.0" },
  "karpenter-crd": { repository: "oci://public.ecr.aws/karpenter", version: "1.14.1" },
  karpenter: { repository: "oci://public.ecr.aws/karpenter", version: "1.14.1" },
  "cluster-proportional-autoscaler": {
    repository: "https://kubernetes-sigs.github.io/cluster-proportional-autoscaler",
    version: "1.1.0",
  },
  "aws-node-termination-handler": { repository: "oci://public.ecr.aws/aws-ec2/helm", version: "0.27.6" },
  "nvidia-device-plugin": { repository: "https://nvidia.github.io/k8s-device-plugin", version: "0.20.0" },
  "vcluster-platform": { repository: "https://charts.loft.sh", version: "4.11.2" },
} as const satisfies Record<string, Chart>;

export const IMAGES = { pause: "registry.k8s.io/pause:3.10", proportionalAutoscalerTag: "v1.10.3" } as const;

export type ChartName = keyof typeof CHARTS;

/** `1.34.1`, from that or `v1.34.1`. */
export function bareVersion(version: string): string {
  return version.replace(/^v/i, "");
}

/** `1.34`, from `1.34.1` or `v1.34`. */
export function minorOf(version: string): string {
  return bareVersion(version).split(".").slice(0, 2).join(".");
}

function releaseRule(product: string, known: Readonly<Record<string, unknown>>, example: string): Rule<string> {
  return (version) => {
    if (parse(bareVersion(version))?.version !== bareVersion(version)) {
      return `not a full version; write all three numbers in quotes, as in "${example}"`;
    }
    return minorOf(version) in known ? undefined : `use a release of ${product} ${Object.keys(known).join(", ")}`;
  };
}

export const talosVersionRule = releaseRule("Talos", TALOS_RELEASES, "v1.12.11");
export const kubernetesVersionRule = releaseRule("Kubernetes", KUBERNETES_IMAGES, "1.34.1");

/** The versions that our controllers have images for. The plan asks EKS which of them it offers. */
export const EKS_VERSIONS = Object.keys(KUBERNETES_IMAGES);

/** EKS chooses the patch release itself, so a version needs none. */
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

/** The version of the NVIDIA device plugin's chart for nodes that run this Talos, or for EKS's without one. */
export function devicePluginVersion(talosVersion?: string): string {
  const tested = talosVersion === undefined ? undefined : lookUp(TALOS_RELEASES, talosVersion).devicePlugin;
  return tested ?? CHARTS["nvidia-device-plugin"].version;
}

export function kubernetesImages(kubernetesVersion: string): KubernetesImages {
  return lookUp(KUBERNETES_IMAGES, kubernetesVersion);
}

/** Judges a Kubernetes version by the Talos release that is to run it. */
export function runsOnTalosRule(talosVersion: string): Rule<string> {
  return (kubernetesVersion) => {
    const supported = TALOS_RELEASES[minorOf(talosVersion)]?.kubernetes;
    return !supported || supported.includes(minorOf(kubernetesVersion))
      ? undefined
      : `Talos ${minorOf(talosVersion)} runs Kubernetes ${supported[0]} to ${supported.at(-1)}; change one of the two versions`;
  };
}

/** The platform installs each tenant's chart itself. */
export const VCLUSTER_VERSION = "0.36.1";

/** The vCluster releases that each platform release runs. From 4.13 the platform's contract with templates is another. */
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

/** Judges a known vCluster version by the platform that is to run it. */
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
