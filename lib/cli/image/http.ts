import { unescape } from "node:querystring";
import { InputError } from "../../core/problems";
import { pause, retrying, type Patience } from "./retry";

/** Without the password and query, which may hold a token or a signature. */
export function shown(url: URL): string {
  return url.origin + url.pathname;
}

export function httpUrl(option: string, text: string): URL {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text);
  throw new InputError([`${option}: not a web address; write one that begins with https:// or http://`]);
}

/** A fault of the network or the server, which another try may not meet. */
class Passing extends InputError {}

function networkFault(url: URL, error: unknown): Passing {
  const { message, code } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  return new Passing([`${shown(url)}: the connection failed (${message || code})`]);
}

async function send(url: URL, init: RequestInit): Promise<Response> {
  // fetch refuses an address with a password in it.
  const bare = Object.assign(new URL(url), { username: "", password: "" });
  const login = Buffer.from(unescape(`${url.username}:${url.password}`)).toString("base64");
  const headers = { ...init.headers, ...(bare.href !== url.href && { authorization: `Basic ${login}` }) };
  const response = await fetch(bare, { ...init, headers }).catch((error: unknown) => {
    throw networkFault(url, error);
  });
  const { ok, status, statusText } = response;
  if (ok) return response;
  // The Factory explains itself in plain text, for instance by naming an extension that it does not know.
  const body = await response.text().catch(() => "");
  const reason = response.headers.get("content-type")?.startsWith("text/plain") ? body : statusText;
  const line = `${shown(url)}: HTTP ${status} ${reason.replace(/\p{C}+/gu, " ").slice(0, 300)}`.trim();
  throw status >= 500 || status === 408 || status === 429 ? new Passing([line]) : new InputError([line]);
}

/** Gives the text of the answer. */
export function post(url: URL, type: string, body: string, patience: Patience): Promise<string> {
  const init = { method: "POST", headers: { "content-type": type }, body, signal: patience.signal };
  return retrying(
    patience,
    (error) => error instanceof Passing,
    async () =>
      (await send(url, init)).text().catch((error: unknown) => {
        throw networkFault(url, error);
      }),
  );
}

/** A file's bytes. After a dropped connection it carries on where it was, whether or not the server takes ranges. */
export async function* download(url: URL, { retries, signal }: Patience): AsyncGenerator<Uint8Array> {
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
      if (failures >= retries || !(fault instanceof Passing)) throw fault;
      await pause(failures, signal);
    }
  }
}
