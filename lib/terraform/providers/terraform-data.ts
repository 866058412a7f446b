import { resource } from "./block";

export interface TerraformDataArguments {
  readonly input?: unknown;
  readonly triggers_replace?: unknown;
}

/** The `terraform_data` resource. CDKTF's own class is not used, because it runs the Terraform binary during synth. */
export class TerraformData extends resource<TerraformDataArguments>("terraform_data") {}
