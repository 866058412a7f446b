/** Addresses and names inside the rig's namespace. Each address goes on the loopback interface. */
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createServer, isIPv4, type Server, type Socket } from "node:net";
import { assertIsolated, hostsFile } from "./isolation";
import { must, run } from "./process";

/** Makes an address local, so that an emulator can listen on it. */
export async function addAddress(address: string) {
  await must(run("ip", ["address", "replace", `${address}/32`, "dev", "lo"]));
}

const names = new Map<string, string>();

/** Gives the address at which an emulator must listen to be reached as `host`, which is a name or an IPv4 address. */
export async function claimHost(host: string) {
  assertIsolated();
  if (isIPv4(host)) return addAddress(host).then(() => host);
  if (!names.has(host)) {
    names.set(host, `127.1.0.${names.size + 1}`);
    appendFileSync(hostsFile(), `${names.get(host)} ${host}\n`);
  }
  return names.get(host)!;
}

/** Makes a name lead to 127.0.0.1. */
export function addLocalName(host: string) {
  assertIsolated();
  appendFileSync(hostsFile(), `127.0.0.1 ${host}\n`);
}

export interface Route {
  /** A name or an IPv4 address. */
  host: string;
  port: number;
  /** Gets each connection before anything is read from it. */
  accept(socket: Socket): void;
}

/** TCP ports that open and close as emulated machines come and go. A closed one refuses connections. */
export class Ports {
  private readonly servers = new Map<string, Server>();
  private routes = new Map<string, Route>();

  /** Leaves exactly these open, and cuts no connection. Of two routes at one place the later counts. Await each call. */
  async open(routes: Route[]) {
    this.routes = new Map(routes.map((route) => [`${route.host}:${route.port}`, route]));
    for (const [place, server] of this.servers) {
      if (this.routes.has(place)) continue;
      server.close();
      this.servers.delete(place);
    }
    for (const [place, { host, port }] of this.routes) {
      if (this.servers.has(place)) continue;
      const server = createServer({ pauseOnConnect: true }, (socket) =>
        this.routes.get(place)!.accept(socket.on("error", () => undefined)),
      );
      await once(server.listen(port, await claimHost(host)), "listening");
      this.servers.set(place, server);
    }
  }
}
