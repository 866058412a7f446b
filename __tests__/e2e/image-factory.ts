import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export type Serve = (file: Buffer, request: IncomingMessage, response: ServerResponse) => unknown;

/** An Image Factory on loopback, which serves one file as every image. */
export class Factory {
  readonly requests: { line: string; body: string; headers: IncomingMessage["headers"] }[] = [];
  /** Each answers one download in place of the whole file. */
  readonly mishaps: Serve[] = [];
  private readonly schematics = new Set<string>();
  private readonly server = createServer(async (request, response) => {
    const body = await text(request);
    const path = request.url!.split("?")[0]!;
    this.requests.push({ line: `${request.method} ${path}`, body, headers: request.headers });
    const refuse = (status: number, reason: string) =>
      response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(`${reason}\n`);
    if (request.method === "POST" && path === "/schematics") {
      // A Factory with logins makes the caller the schematic's owner, which changes its id.
      const schematic = (request.headers.authorization ? "owner: ops\n" : "") + body;
      const id = createHash("sha256").update(schematic).digest("hex");
      this.schematics.add(id);
      return response.writeHead(201, { "content-type": "application/json" }).end(JSON.stringify({ id, schematic }));
    }
    const id = /^\/image\/(\w+)\/v[\d.]+\/aws-a(md|rm)64\.raw\.xz$/.exec(path)?.[1];
    if (!path.startsWith("/files/") && !this.schematics.has(id!)) return refuse(404, "schematic not found");
    const mishap = this.mishaps.shift();
    return mishap ? mishap(this.file, request, response) : response.end(this.file);
  });

  constructor(public file: Buffer) {}

  async start() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return this;
  }

  get url() {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  stop() {
    this.server.close().closeAllConnections();
  }
}

export const dropAt =
  (bytes: number, headers = {}): Serve =>
  (whole, _, response) =>
    response
      .writeHead(200, { "content-length": whole.length, ...headers })
      .write(whole.subarray(0, bytes), () => response.socket!.end());
