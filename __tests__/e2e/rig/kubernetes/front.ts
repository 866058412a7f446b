import { createServer, request } from "node:https";
import { pipeline } from "node:stream";
import { json } from "node:stream/consumers";
import type { TLSSocket } from "node:tls";
import type { KeyPair } from "./pki";

interface Props {
  apiPort: number;
  ca: string;
  server: KeyPair;
  admin: KeyPair;
  version: () => string;
  admitsToken: (token: string) => boolean;
}

/** Keeps the user and groups of a client certificate that is not an administrator's. */
function impersonation(socket: TLSSocket) {
  const { CN, O = [] } = socket.getPeerCertificate().subject;
  const groups = [O].flat();
  return groups.includes("system:masters") ? {} : { "impersonate-user": CN, "impersonate-group": groups };
}

/** Passes everything on to kube-apiserver, and changes only the version that it reports. */
export function createFront({ apiPort, ca, server, admin, version, admitsToken }: Props) {
  return createServer({ ...server, ca, requestCert: true, rejectUnauthorized: false }, (incoming, outgoing) => {
    const { method, url: path = "/" } = incoming;
    const socket = incoming.socket as TLSSocket;
    // The front vouches for a certificate, and for a token that it admits. Any other token goes on as it came.
    const token = incoming.headers.authorization?.replace("Bearer ", "") ?? "";
    const identity = socket.authorized || admitsToken(token) ? admin : {};
    const headers = { ...incoming.headers, ...(socket.authorized && impersonation(socket)) };
    // Without a server name, Node would check the API server's certificate against the caller's Host header.
    const apiServer = { host: "127.0.0.1", port: apiPort, servername: "localhost", ca };
    const forwarded = request({ ...apiServer, method, path, headers, ...identity }, (reply) => {
      if (reply.statusCode !== 200 || !/^\/version\/?(\?|$)/.test(path)) {
        outgoing.writeHead(reply.statusCode!, reply.headers).flushHeaders();
        pipeline(reply, outgoing, () => undefined);
        return;
      }
      const [major, minor] = version().slice(1).split(".");
      outgoing.setHeader("content-type", "application/json");
      json(reply).then(
        (real) => outgoing.end(JSON.stringify({ ...(real as object), major, minor, gitVersion: version() })),
        () => outgoing.destroy(),
      );
    });
    outgoing.on("close", () => outgoing.writableFinished || forwarded.destroy());
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });
}
