import { hcl } from "../expressions";
import { dataSource } from "./block";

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

export class DataHttp extends dataSource<HttpArguments>("http", "http") {}

const RETRY_MS = 5000;

/** Returns an expression for the number of retries: enough for `minutes` while `isStarting`, and otherwise two. */
export function apiAttempts(isStarting: string, minutes: number): string {
  return hcl`${isStarting} ? ${(minutes * 60_000) / RETRY_MS} : 2`;
}

/** Returns the arguments with which a request waits for an API. */
export function apiRetries(attempts: string): Pick<HttpArguments, "request_timeout_ms" | "retry"> {
  return { request_timeout_ms: RETRY_MS, retry: { attempts, min_delay_ms: RETRY_MS, max_delay_ms: RETRY_MS } };
}
