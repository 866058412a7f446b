import type { Construct } from "constructs";
import { PROVIDER_VERSIONS } from "../../core/versions";
import { BoundResource, requireProvider } from "./block";

export interface PasswordArguments {
  readonly length: number;
  readonly special: boolean;
}

export class RandomPassword extends BoundResource<PasswordArguments> {
  constructor(scope: Construct, id: string, args: PasswordArguments) {
    super(scope, id, "random_password", args);
    requireProvider(this, "hashicorp/random", PROVIDER_VERSIONS.random);
  }
}
