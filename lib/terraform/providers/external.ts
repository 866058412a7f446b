import type { Construct } from "constructs";
import { PROVIDER_VERSIONS } from "../../core/versions";
import { BoundDataSource, requireProvider, type Meta } from "./block";

export interface ExternalArguments {
  /** It prints a JSON object of strings, which becomes `result`. */
  readonly program: readonly string[];
  readonly query?: Readonly<Record<string, string>>;
}

export class DataExternal extends BoundDataSource<ExternalArguments> {
  constructor(scope: Construct, id: string, args: ExternalArguments, meta?: Meta) {
    super(scope, id, "external", args, meta);
    requireProvider(this, "hashicorp/external", PROVIDER_VERSIONS.external);
  }
}
