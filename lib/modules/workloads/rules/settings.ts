/** The settings of the user's own charts and manifests, and the names that follow from them. */

export const POD_SECURITY_LEVELS = ["privileged", "baseline", "restricted"] as const;
export type PodSecurityLevel = (typeof POD_SECURITY_LEVELS)[number];

export interface ChartSettings {
  readonly repository: string;
  /** The chart's name in the repository. @default the release's name */
  readonly chart?: string;
  readonly version: string;
  /** @default the release's name */
  readonly namespace?: string;
  /** The level that the namespace enforces. @default the cluster's */
  readonly podSecurity?: PodSecurityLevel;
  /** @default none */
  readonly values?: Readonly<Record<string, unknown>>;
  /** The values that come from sensitive variables, each as a dotted path. @default none */
  readonly secretValues?: readonly string[];
  /** The Secrets to create in the namespace, each with the keys that come from sensitive variables. @default none */
  readonly secrets?: Readonly<Record<string, readonly string[]>>;
  /** The charts and manifests to install first. @default none */
  readonly after?: readonly string[];
  /** Whether the deploy waits for the chart's pods. @default true */
  readonly wait?: boolean;
  /** @default 600 */
  readonly timeoutSeconds?: number;
}

export interface ManifestSettings {
  /** The objects, as YAML documents or as a list. */
  readonly content: string | readonly Readonly<Record<string, unknown>>[];
  /** The namespace of the objects that name none. @default default */
  readonly namespace?: string;
  /** The charts and manifests to install first. @default every chart that does not wait for this manifest */
  readonly after?: readonly string[];
}

export interface ApplicationSettings {
  /** The charts, by the name of their release. @default none */
  readonly charts?: Readonly<Record<string, ChartSettings>>;
  /** @default none */
  readonly manifests?: Readonly<Record<string, ManifestSettings>>;
}

export const manifestRelease = (name: string): string => `manifest-${name}`;
export const secretsRelease = (name: string): string => `${name}-secrets`;

/** Returns the Terraform variable that holds a chart's secret. A shell can export only letters, digits and underscores. */
export function secretVariableName(chart: string, ...path: string[]): string {
  return ["chart", chart, ...path].join("_").replace(/\W/g, "_");
}
