/** A user's changes to one add-on. */
export interface AddonOverrides {
  /**
   * False leaves the installation to you, for example through GitOps. Rights and node settings are still made.
   * @default true
   */
  readonly enabled?: boolean;
  /** @default the chart version in the project's table */
  readonly version?: string;
  /** @default the chart's own repository */
  readonly repository?: string;
  /**
   * Helm values, merged over ours as Helm merges values files.
   * @default none
   */
  readonly values?: Readonly<Record<string, unknown>>;
}
