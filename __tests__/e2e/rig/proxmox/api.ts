import { once } from "node:events";
import { appendFileSync, mkdtempSync, readFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer, type Server } from "node:https";
import { isIPv4 } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { claimHost } from "../network";
import { must, run } from "../process";
import { ApiError, die } from "./errors";
import type { ProxmoxHost } from "./host";
import { API_TOKEN } from "./permissions";
import { routesOf, type Routes } from "./routes";

/** Proxmox's REST API over TLS, for the real provider. */
export class ProxmoxApi {
  private readonly dir: string;
  private readonly routes: [RegExp, Routes[string]][];
  private readonly servers = new Map<string, Server>();

  constructor(
    scratch: string,
    private readonly host: ProxmoxHost,
  ) {
    this.dir = mkdtempSync(join(scratch, "proxmox-"));
    this.routes = Object.entries(routesOf(host)).map(([route, handler]) => [
      new RegExp(`^${route.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}/?$`),
      handler,
    ]);
  }

  /** Gives Terraform the token, and has the provider trust the certificates. */
  get env() {
    return { TF_VAR_proxmox_api_token: API_TOKEN, SSL_CERT_FILE: join(this.dir, "trusted.pem") };
  }

  /** Answers at a file's `proxmox_endpoint`, from now on. */
  async listen(endpoint: string) {
    const { host, hostname, port } = new URL(endpoint);
    if (this.servers.has(host)) return;
    const address = await claimHost(hostname);
    const server = createServer(await this.certificate(hostname), (...exchange) => void this.answer(...exchange));
    this.servers.set(host, server);
    await once(server.listen(Number(port || 443), address), "listening");
  }

  stop() {
    for (const server of this.servers.values()) server.close().closeAllConnections();
  }

  private async certificate(name: string) {
    const request = "req -x509 -config /dev/null -days 365 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256";
    const names = ["-subj", "/CN=pve", "-addext", `subjectAltName=${isIPv4(name) ? "IP" : "DNS"}:${name}`];
    await must(run("openssl", [...request.split(" "), ...names, "-out", "cert", "-keyout", "key"], { cwd: this.dir }));
    const [cert, key] = ["cert", "key"].map((file) => readFileSync(join(this.dir, file)));
    appendFileSync(this.env.SSL_CERT_FILE, cert!);
    return { cert, key };
  }

  /** Proxmox puts an error's text in the status line as well as in the body, and the provider reads both. */
  private async answer(request: IncomingMessage, response: ServerResponse) {
    response.setHeader("Content-Type", "application/json;charset=UTF-8");
    try {
      response.end(JSON.stringify({ data: (await this.dispatch(request)) ?? null }));
    } catch (error) {
      const { status = 500, message, errors } = error as ApiError;
      response.writeHead(status, message.split("\n")[0]);
      response.end(JSON.stringify({ data: null, message: `${message}\n`, errors }));
    }
  }

  private async dispatch(request: IncomingMessage) {
    if (request.headers.authorization !== `PVEAPIToken=${API_TOKEN}`) throw new ApiError("invalid token value!", 401);
    const { pathname, searchParams } = new URL(request.url!, "https://pve");
    const parameters = Object.fromEntries([...searchParams, ...new URLSearchParams(await text(request))]);
    const call = `${request.method} ${pathname.replace(/^\/api2\/json\//, "")}`;
    if (request.method !== "GET") this.host.writes.push(call);
    for (const [pattern, handler] of this.routes) {
      const match = pattern.exec(call);
      if (!match) continue;
      const path = Object.fromEntries(Object.entries(match.groups ?? {}).map(([k, v]) => [k, decodeURIComponent(v)]));
      if (path.node) this.checkReachable(path.node);
      return handler(path, parameters);
    }
    throw new ApiError(`Method '${call.replace(" ", " /")}' not implemented`, 501);
  }

  private checkReachable(name: string) {
    const node =
      this.host.nodes.get(name) ??
      die(`hostname lookup '${name}' failed - failed to get address info for: ${name}: Name or service not known`);
    if (!node.online) throw new ApiError("No route to host", 595);
  }
}
