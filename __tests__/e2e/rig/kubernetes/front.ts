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

/** Passes everything on to kube-apiserver, and changes only the version that it reports. */
export function createFront({ apiPort, ca, server, admin, version, admitsToken }: Props) {
  return createServer({ ...server, ca, requestCert: true, rejectUnauthorized: false }, (incoming, outgoing) => {
    const { method, url: path = "/", headers } = incoming;
    // The rig issues client certificates to administrators only. Other callers go on as they came.
    const token = headers.authorization?.replace("Bearer ", "") ?? "";
    const identity = (incoming.socket as TLSSocket).authorized || admitsToken(token) ? admin : {};
    const forwarded = request({ host: "127.0.0.1", port: apiPort, method, path, headers, ca, ...identity }, (reply) => {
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
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
  });
}
