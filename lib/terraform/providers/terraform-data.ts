import type { Construct } from "constructs";
import { BoundResource, type Meta } from "./block";

export interface TerraformDataArguments {
  readonly input?: unknown;
  readonly triggers_replace?: unknown;
}

/** `terraform_data`. CDKTF's own class for it runs the Terraform binary during synth. */
export class TerraformData extends BoundResource<TerraformDataArguments> {
  constructor(scope: Construct, id: string, args: TerraformDataArguments = {}, meta?: Meta) {
    super(scope, id, "terraform_data", args, meta);
  }
}
