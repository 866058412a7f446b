import { TerraformBackend, TerraformRemoteState } from "cdktf";
import type { Construct } from "constructs";
import type { BackendSettings } from "../core/backend";

/** Any Terraform backend, with its settings written as given. Terraform reads no templates in them. */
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
    return new RemoteState(scope, name, this.settings.type, { ...this.settings.config });
  }
}

class RemoteState extends TerraformRemoteState {}
