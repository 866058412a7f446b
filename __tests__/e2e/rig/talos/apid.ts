import {
  Server,
  ServerCredentials,
  type sendUnaryData,
  type ServerReadableStream,
  type ServerWritableStream,
} from "@grpc/grpc-js";
import type { Socket } from "node:net";
import { issueServer } from "../kubernetes/pki";
import { mapValues, type Values } from "../stand-in/values";
import { TALOS_SERVICE } from "./api-access";
import type { TalosCluster } from "./cluster";
import { decodePem, keyPairOf } from "./config";
import type { TalosNode } from "./node";
import { codeOf, describeStatus, failure, METHODS, STATE_METHODS, TALOS_PORT } from "./protocol";

export interface TalosRequest {
  /** Such as "Bootstrap". */
  method: string;
  body: Values;
  /** The node that answers, which need not be the one that the client connected to. */
  node: TalosNode;
  /** The host that the client connected to. */
  endpoint: string;
  /** The organizations of the client's certificate. */
  roles: string[];
  /** For a method that streams. */
  send(message: Values): void;
  /** Resolves when the client has gone. */
  closed: Promise<unknown>;
}

type Call = ServerWritableStream<Values, Values>;
type Injector = ReturnType<Server["createConnectionInjector"]>;

const hostOf = (target: string) => target.replace(/:\d+$/, "");

/** Joins the chunks that a client streams. */
function uploaded(call: ServerReadableStream<Values, Values>) {
  const chunks: Buffer[] = [];
  call.on("data", ({ bytes }) => chunks.push(bytes));
  return new Promise<Values>((resolve) => call.on("end", () => resolve({ bytes: Buffer.concat(chunks) })));
}

/** A node's port 50000: its TLS, and the forwarding of calls to the nodes that their metadata names. */
export class Apid {
  private readonly server = new Server({ "grpc.enable_channelz": 0 });
  private current?: { identity: string; injector: Promise<Injector> };

  constructor(
    private readonly node: TalosNode,
    private readonly cluster: TalosCluster,
  ) {
    const handlers = mapValues(METHODS, ({ requestStream, responseStream }, method) =>
      responseStream
        ? (call: Call) =>
            this.route(method, call, (message) => call.write(message)).then(
              () => call.end(),
              (error) => call.emit("error", error),
            )
        : async (call: Call & ServerReadableStream<Values, Values>, reply: sendUnaryData<Values>) => {
            const messages: Values[] = [];
            if (requestStream) call.request = await uploaded(call);
            this.route(method, call, (message) => messages.push(message)).then(
              () => reply(null, method in STATE_METHODS ? messages[0] : { messages }),
              reply,
            );
          },
    );
    this.server.addService(METHODS, handlers);
    node.on("stop", () => this.disconnect());
    node.on("change", () => this.current?.identity !== this.identity && this.disconnect());
  }

  /** Certificates are issued at the first connection, which most nodes of a pool never get. */
  accept(socket: Socket) {
    this.current ??= { identity: this.identity, injector: this.createInjector() };
    this.current.injector.then(
      (injector) => injector.injectConnection(socket),
      () => socket.destroy(),
    );
  }

  /** Calls that are under way still get their answers. */
  private disconnect() {
    this.current?.injector.then(
      (injector) => injector.destroy(),
      () => undefined,
    );
    this.current = undefined;
  }

  private get names(): string[] {
    const { address, hostname, running } = this.node;
    const service = running?.machine.features?.kubernetesTalosAPIAccess?.enabled ? [TALOS_SERVICE] : [];
    return [
      address,
      hostname,
      ...service,
      ...(running?.machine.certSANs ?? []),
      ...(running?.vip ? [running.vip] : []),
    ];
  }

  private get identity() {
    return JSON.stringify([this.names, this.node.running?.machine.ca]);
  }

  /** A worker has no CA key. A control plane's trustd signs its certificate, so it has none until one runs. */
  private async createInjector() {
    const ca = this.node.running?.machine.ca;
    const signer = ca?.key ? ca : this.cluster.controlPlanes.find((node) => this.trusts(node))?.running!.machine.ca;
    if (ca && !signer) {
      queueMicrotask(() => this.disconnect());
      throw new Error("No control plane signs the worker's certificate.");
    }
    const { cert, key } = await issueServer(ca && keyPairOf(signer), this.names);
    const pairs = [{ cert_chain: Buffer.from(cert), private_key: Buffer.from(key) }];
    const tls = ServerCredentials.createSsl(ca ? Buffer.from(decodePem(ca.crt)) : null, pairs, Boolean(ca));
    return this.server.createConnectionInjector(tls);
  }

  private trusts(other: TalosNode) {
    return other.running?.machine.ca?.crt === this.node.running?.machine.ca?.crt;
  }

  /** With `node` the answer is that node's own. With `nodes` each message names its node, and may hold its error. */
  private async route(method: string, call: Call, deliver: (message: Values) => void) {
    const closed = new Promise((resolve) => call.once("cancelled", resolve));
    const ask = async (node: TalosNode, send = deliver) => {
      const last = await this.cluster.answer({
        method,
        body: call.request,
        node,
        endpoint: hostOf(call.getHost()),
        roles: [call.getAuthContext().sslPeerCertificate?.subject.O ?? []].flat(),
        send,
        closed,
      });
      if (last) send(last);
    };
    // Node joins the values of a repeated header.
    const targets = (key: string) => call.metadata.get(key).flatMap((value) => String(value).split(/,\s*/));
    const [one, many] = [targets("node"), targets("nodes")];
    if (this.node.usesMaintenanceServer) return ask(this.node);
    if (one.length > 1) throw failure("INVALID_ARGUMENT", "node metadata must be single-valued");
    if (!this.node.running?.isControlPlane) {
      const isLocal = (target: string) => [this.node.address, this.node.hostname].includes(target);
      if (many.length > 1 || ![...one, ...many].every(isLocal))
        throw failure("PERMISSION_DENIED", "no request forwarding");
      return ask(this.node);
    }
    if (many.length === 0) return ask(one[0] ? this.reach(one[0]) : this.node);
    const askOne = async (hostname: string) => {
      try {
        await ask(this.reach(hostname), (message) => deliver({ ...message, metadata: { hostname } }));
      } catch (error) {
        const status = { code: codeOf(error as Values), message: (error as Error).message };
        deliver({ metadata: { hostname, error: describeStatus(status.code, status.message), status } });
      }
    };
    await Promise.all(many.map(askOne));
  }

  private reach(target: string) {
    const node = this.cluster.reachable(hostOf(target));
    if (node && this.trusts(node)) return node;
    const cause = node
      ? "authentication handshake failed: tls: failed to verify certificate: x509: certificate signed by unknown authority"
      : `Error while dialing: dial tcp ${hostOf(target)}:${TALOS_PORT}: connect: connection refused`;
    throw failure("UNAVAILABLE", `connection error: desc = "transport: ${cause}"`);
  }
}
