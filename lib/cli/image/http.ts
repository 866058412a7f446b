import { unescape } from "node:querystring";
import { InputError } from "../../core/problems";
import { pause, retrying, type RetryPolicy } from "./retry";

/** Formats a URL for printing, without the login and the query, which may hold a token or a signature. */
export function shown(url: URL): string {
  return url.origin + url.pathname;
}

export function httpUrl(option: string, text: string): URL {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text);
  throw new InputError([`${option}: not a web address; write one that begins with https:// or http://`]);
}

/** A network or server error that a retry may resolve. */
class TransientError extends InputError {}

function networkFault(url: URL, error: unknown): TransientError {
  const { message, code } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  return new TransientError([`${shown(url)}: the connection failed (${message || code})`]);
}

async function send(url: URL, init: RequestInit): Promise<Response> {
  // `fetch` rejects a URL that contains credentials, so they are sent in a header.
  const bare = Object.assign(new URL(url), { username: "", password: "" });
  const login = Buffer.from(unescape(`${url.username}:${url.password}`)).toString("base64");
  const headers = { ...init.headers, ...(bare.href !== url.href && { authorization: `Basic ${login}` }) };
  const response = await fetch(bare, { ...init, headers }).catch((error: unknown) => {
    throw networkFault(url, error);
  });
  const { ok, status, statusText } = response;
  if (ok) return response;
  // The Image Factory explains errors in plain text, for example by naming an extension that it does not know.
  const body = await response.text().catch(() => "");
  const reason = response.headers.get("content-type")?.startsWith("text/plain") ? body : statusText;
  const line = `${shown(url)}: HTTP ${status} ${reason.replace(/\p{C}+/gu, " ").slice(0, 300)}`.trim();
  throw status >= 500 || status === 408 || status === 429 ? new TransientError([line]) : new InputError([line]);
}

/** Sends a POST request with retries, and returns the response body. */
export function post(url: URL, type: string, body: string, policy: RetryPolicy): Promise<string> {
  const init = { method: "POST", headers: { "content-type": type }, body, signal: policy.signal };
  return retrying(
    policy,
    (error) => error instanceof TransientError,
    async () =>
      (await send(url, init)).text().catch((error: unknown) => {
        throw networkFault(url, error);
      }),
  );
}

/** Streams a file. The download resumes after a dropped connection, even if the server does not support ranges. */
export async function* download(url: URL, { retries, signal }: RetryPolicy): AsyncGenerator<Uint8Array> {
  let received = 0;
  let firstEtag: string | null = null;
  for (let failures = 0; ; failures++) {
    try {
      const headers = { "accept-encoding": "identity", ...(received > 0 && { range: `bytes=${received}-` }) };
      const response = await send(url, { headers, signal });
      const etag = response.headers.get("etag");
      firstEtag ??= etag;
      if (etag && etag !== firstEtag) throw new InputError([`${shown(url)}: changed during the download; try again`]);
      let position = response.status === 206 ? received : 0;
      for await (const chunk of (response.body ?? []) as unknown as AsyncIterable<Uint8Array>) {
        const fresh = chunk.subarray(received - position);
        position += chunk.length;
        if (fresh.length === 0) continue;
        received = position;
        failures = 0;
        yield fresh;
      }
      return;
    } catch (error) {
      const fault = error instanceof InputError ? error : networkFault(url, error);
      if (failures >= retries || !(fault instanceof TransientError)) throw fault;
      await pause(failures, signal);
    }
  }
}
