/** Where a stack's state is kept. */
export interface BackendSettings {
  /** A Terraform backend's name, such as `s3`. */
  readonly type: string;
  readonly config: Readonly<Record<string, unknown>>;
}

/** A variables file's `backend`: one key, which names the backend. */
export type BackendChoice = Readonly<Record<string, Readonly<Record<string, unknown>>>>;

/** Where and as whom the stack itself reaches AWS. An S3 backend follows it unless told otherwise. */
export interface AwsAccess {
  readonly region?: string;
  readonly profile?: string;
}

export function backendSettings(stack: string, choice: BackendChoice = {}, aws: AwsAccess = {}): BackendSettings {
  const [type, config] = Object.entries(choice)[0] ?? ["local", {}];
  // Terraform runs in cdktf.out/stacks/<stack>, which synth may delete. This path leads to the project's root.
  if (type === "local") return { type, config: { path: `../../../terraform.${stack}.tfstate`, ...config } };
  if (type !== "s3") return { type, config };
  return { type, config: { key: `${stack}/terraform.tfstate`, encrypt: true, use_lockfile: true, ...aws, ...config } };
}

/** Equal for two stacks exactly when they would write the same state. */
export function stateLocation({ type, config }: BackendSettings): string {
  if (type === "s3") return `s3://${String(config.bucket)}/${String(config.key)}`;
  return `${type} ${JSON.stringify(config)}`;
}
