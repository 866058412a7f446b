import type { Construct } from "constructs";
import { PROVIDER_VERSIONS } from "../../core/versions";
import { BoundDataSource, requireProvider, type Meta } from "./block";

export interface HttpArguments {
  readonly url: string;
  readonly ca_cert_pem?: string;
  readonly client_cert_pem?: string;
  readonly client_key_pem?: string;
  readonly request_headers?: Readonly<Record<string, string>>;
  readonly request_timeout_ms?: number;
  /** Connection errors and 5xx answers are retried. */
  readonly retry?: { readonly attempts: number | string; readonly min_delay_ms: number; readonly max_delay_ms: number };
}

export class DataHttp extends BoundDataSource<HttpArguments> {
  constructor(scope: Construct, id: string, args: HttpArguments, meta?: Meta) {
    super(scope, id, "http", args, meta);
    requireProvider(this, "hashicorp/http", PROVIDER_VERSIONS.http);
  }
}
