import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import type { Server } from "node:https";
import type { Socket } from "node:net";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { stringify } from "yaml";
import { freePort, must, Program, run } from "../process";
import { plainSettings, startApiServer, untilReady, type ApiServerSettings, type Place } from "./api-server";
import { createFront } from "./front";
import { issueAdmin, issueServer, type KeyPair } from "./pki";

/** The certificates and the key are base64 of PEM. */
export interface Credentials {
  host: string;
  ca_certificate: string;
  client_certificate: string;
  client_key: string;
}

export function kubeconfigText(name: string, credentials: Credentials) {
  const admin = `admin@${name}`;
  const cluster = { server: credentials.host, "certificate-authority-data": credentials.ca_certificate };
  const user = { "client-certificate-data": credentials.client_certificate, "client-key-data": credentials.client_key };
  const kubeconfig = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster }],
    users: [{ name: admin, user }],
    contexts: [{ name: admin, context: { cluster: name, namespace: "default", user: admin } }],
    "current-context": admin,
  };
  return stringify(kubeconfig, { lineWidth: 0 });
}

export const credentialsOf = (host: string, authority: KeyPair, client: KeyPair): Credentials => ({
  host,
  ca_certificate: btoa(authority.cert),
  client_certificate: btoa(client.cert),
  client_key: btoa(client.key),
});

export interface Recovery {
  snapshot: Buffer;
  skipHashCheck: boolean;
}

interface Booted extends Place {
  settings: ApiServerSettings;
  front: Server;
  names: string[];
  apiServer?: Program;
}

/** A real kube-apiserver and etcd, behind a front that emulates the cluster's endpoint. Nothing runs until `boot`. */
export class Kubernetes {
  /** What `/version` reports, such as "v1.34.1". Set it to emulate `talosctl upgrade-k8s`. */
  version = "";
  /** How long the endpoint refuses connections after `boot`. */
  startupSeconds = 3;
  /** Which bearer tokens are an administrator's. */
  admitsToken: (token: string) => boolean = () => false;
  /**
   * Starts what lives as long as one cluster does, once its API server is ready, and gives what stops it. A restart of
   * the API server does not call either.
   */
  attach?: () => Promise<() => Promise<void>>;
  /** Each is awaited after `isUp` has changed. */
  readonly listeners: (() => void | Promise<void>)[] = [];
  private stopAttached?: () => Promise<void>;
  private readonly port = freePort();
  private readonly apiPort = freePort();
  private programs: Program[] = [];
  private booted?: Booted;
  private opening?: NodeJS.Timeout;

  constructor(private readonly scratch: string) {}

  /** An administrator's kubeconfig that bypasses the front, so it works while the endpoint is down. */
  get kubeconfig() {
    return join(this.cluster.dir, "kubeconfig");
  }

  /** A snapshot of the real etcd. */
  async snapshot() {
    const file = join(mkdtempSync(join(this.cluster.dir, "snapshot-")), "db");
    await must(run("etcdctl", [`--endpoints=${this.cluster.etcd}`, "snapshot", "save", file]));
    return readFileSync(file);
  }

  /** Whether the endpoint takes connections. */
  get isUp() {
    return this.booted?.front.listening ?? false;
  }

  /** Starts a cluster, empty or from a snapshot. */
  async boot(version: string, given?: ApiServerSettings, recovery?: Recovery) {
    await this.stop();
    this.version = version;
    const settings = given ?? (await plainSettings());
    const { authority } = settings;
    const dir = mkdtempSync(join(this.scratch, "kubernetes-"));
    const [server, admin] = await Promise.all([issueServer(authority, ["127.0.0.1"]), issueAdmin(authority)]);
    const live = { version: () => this.version, admitsToken: (token: string) => this.admitsToken(token) };
    const front = createFront({ apiPort: this.apiPort, ca: authority.cert, server, admin, ...live });
    const [etcd, peer] = [`http://127.0.0.1:${freePort()}`, `http://127.0.0.1:${freePort()}`];
    this.booted = { dir, port: this.apiPort, etcd, settings, front, names: [] };
    const credentials = credentialsOf(`https://127.0.0.1:${this.apiPort}`, authority, admin);
    writeFileSync(this.kubeconfig, kubeconfigText("rig", credentials), { mode: 0o600 });

    if (recovery) {
      writeFileSync(join(dir, "recovery.db"), recovery.snapshot);
      const args = ["snapshot", "restore", "recovery.db", `--skip-hash-check=${recovery.skipHashCheck}`];
      await must(run("etcdctl", args, { cwd: dir }));
    }
    this.spawn("etcd", [
      `--listen-client-urls=${etcd}`,
      `--advertise-client-urls=${etcd}`,
      `--listen-peer-urls=${peer}`,
    ]);
    await this.runApiServer();
    this.startComponent("kube-scheduler");
    this.startComponent("kube-controller-manager", ["--root-ca-file=ca.crt"]);
    this.stopAttached = await this.attach?.();
    this.opening = setTimeout(() => void this.up(), this.startupSeconds * 1000);
  }

  /** Restarts the API server if the settings differ, or it did not start. The cluster keeps its objects, its port and its authority. */
  async configure(given: ApiServerSettings) {
    const { cluster } = this;
    const settings = { ...given, authority: cluster.settings.authority };
    if (cluster.apiServer && isDeepStrictEqual(settings, cluster.settings)) return;
    cluster.settings = settings;
    await cluster.apiServer?.kill();
    await this.runApiServer();
  }

  /** Makes the endpoint's certificate valid for these host names and addresses. */
  async certify(names: string[]) {
    const { cluster } = this;
    if (isDeepStrictEqual(names, cluster.names)) return;
    cluster.names = names;
    const { authority } = cluster.settings;
    cluster.front.setSecureContext({ ...(await issueServer(authority, ["127.0.0.1", ...names])), ca: authority.cert });
  }

  /** Takes a connection that reached the endpoint at another of its addresses. */
  accept(socket: Socket) {
    if (this.isUp) this.cluster.front.emit("connection", socket);
    else socket.resetAndDestroy();
  }

  /** A new administrator's certificate for the endpoint. */
  async newCredentials() {
    const { authority } = this.cluster.settings;
    return credentialsOf(`https://127.0.0.1:${this.port}`, authority, await issueAdmin(authority));
  }

  /** Makes the endpoint answer. */
  async up() {
    clearTimeout(this.opening);
    if (this.isUp) return;
    await once(this.cluster.front.listen(this.port, "127.0.0.1"), "listening");
    for (const listener of this.listeners) await listener();
  }

  /** Makes the endpoint refuse connections. The cluster keeps its objects. */
  async down() {
    clearTimeout(this.opening);
    if (!this.isUp) return;
    const { front } = this.cluster;
    front.close().closeAllConnections();
    await once(front, "close");
    for (const listener of this.listeners) await listener();
  }

  async stop() {
    await this.stopAttached?.();
    this.stopAttached = undefined;
    await this.down();
    await Promise.all(this.programs.splice(0).map((program) => program.kill()));
    this.booted = undefined;
  }

  private get cluster() {
    if (!this.booted) throw new Error("There is no Kubernetes API yet: nothing has bootstrapped the cluster.");
    return this.booted;
  }

  private async runApiServer() {
    const { cluster } = this;
    cluster.apiServer = undefined;
    const apiServer = await startApiServer(cluster, cluster.settings);
    this.programs.push(apiServer);
    await untilReady(apiServer, this.kubeconfig);
    cluster.apiServer = apiServer;
  }

  private startComponent(name: string, args: string[] = []) {
    this.spawn(name, [`--kubeconfig=${this.kubeconfig}`, "--leader-elect=false", "--secure-port=0", ...args]);
  }

  private spawn(command: string, args: string[]) {
    const program = new Program(command, args, { cwd: this.cluster.dir });
    this.programs.push(program);
    return program;
  }
}
