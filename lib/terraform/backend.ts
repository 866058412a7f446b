import { TerraformBackend, TerraformRemoteState } from "cdktf";
import type { Construct } from "constructs";
import type { Claim } from "../core/claims";
import { literal } from "./expressions";

/** Any Terraform backend, with its settings written as given. Terraform evaluates no templates in them. */
export class Backend extends TerraformBackend {
  constructor(
    scope: Construct,
    private readonly settings: BackendSettings,
  ) {
    super(scope, "backend", settings.type);
  }

  protected override synthesizeAttributes(): Record<string, unknown> {
    return { ...this.settings.config };
  }

  getRemoteStateDataSource(scope: Construct, name: string): TerraformRemoteState {
    return new RemoteState(scope, name, this.settings.type, literal({ ...this.settings.config }));
  }
}

class RemoteState extends TerraformRemoteState {}

/** The settings that say where a stack's state is stored. */
export interface BackendSettings {
  /** A Terraform backend's name, such as `s3`. */
  readonly type: string;
  readonly config: Readonly<Record<string, unknown>>;
}

/** A variables file's `backend`: one key, which names the backend. */
export type BackendChoice = Readonly<Record<string, Readonly<Record<string, unknown>>>>;

/** The region, profile and role with which the stack connects to AWS. An S3 backend uses them by default. */
export interface AwsAccess {
  readonly region?: string;
  readonly profile?: string;
  readonly assumeRoleArn?: string;
}

/** Omits an unset profile, which Terraform and the AWS SDK would treat as a profile name. */
export function awsAccess({ region, profile, assumeRoleArn }: AwsAccess): AwsAccess {
  return { region, ...(profile && { profile }), ...(assumeRoleArn && { assumeRoleArn }) };
}

export function backendSettings(stack: string, choice: BackendChoice = {}, aws: AwsAccess = {}): BackendSettings {
  const [type, config] = Object.entries(choice)[0] ?? ["local", {}];
  // Terraform runs in cdktf.out/stacks/<stack>, which synth may delete. This path leads to the project's root.
  if (type === "local") return { type, config: { path: `../../../terraform.${stack}.tfstate`, ...config } };
  if (type !== "s3") return { type, config };
  const { assumeRoleArn: role_arn, ...access } = aws;
  const defaults = { key: `${stack}/terraform.tfstate`, encrypt: true, use_lockfile: true, ...access };
  return {
    type,
    config: { ...defaults, ...(role_arn && !config.role_arn && { assume_role: { role_arn } }), ...config },
  };
}

/** Returns a string that is equal for two stacks exactly when they would write the same state. */
export function stateLocation({ type, config }: BackendSettings): string {
  if (type === "s3") return `s3://${String(config.bucket)}/${String(config.key)}`;
  return `${type} ${JSON.stringify(config)}`;
}

export function stateClaim(backend: BackendSettings): Claim {
  return { variable: "backend", what: `the state ${stateLocation(backend)}` };
}
