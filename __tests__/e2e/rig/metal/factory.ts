/** The Image Factory under its own name, for the `curl` commands of the inventory page. */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { claimHost } from "../network";
import { must, run } from "../process";

const HOST = "factory.talos.dev";

/** Like the real one, it serves an image only once its schematic has been posted. `env` makes curl trust it. */
export async function startFactory(dir: string, contentOf: (file: string) => Buffer | undefined) {
  const [cert, key] = [join(dir, "factory.crt"), join(dir, "factory.key")];
  const request = "req -x509 -config /dev/null -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256".split(" ");
  const names = ["-subj", `/CN=${HOST}`, "-addext", `subjectAltName=DNS:${HOST}`];
  await must(run("openssl", [...request, ...names, "-out", cert, "-keyout", key]));

  const schematics = new Set<string>();
  const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, async (incoming, outgoing) => {
    if (incoming.method === "POST" && incoming.url === "/schematics") {
      const id = createHash("sha256")
        .update(await text(incoming))
        .digest("hex");
      schematics.add(id);
      return outgoing.writeHead(201).end(JSON.stringify({ id }));
    }
    const [, id = "", file = ""] = /^\/image\/(\w+)\/v[\d.]+\/(.+)$/.exec(incoming.url!) ?? [];
    const content = schematics.has(id) ? contentOf(file) : undefined;
    return outgoing.writeHead(content ? 200 : 404).end(content);
  });
  await once(server.listen(443, await claimHost(HOST)), "listening");
  return { env: { CURL_CA_BUNDLE: cert }, stop: () => server.close().closeAllConnections() };
}
