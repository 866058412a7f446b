import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import type { Server } from "node:https";
import { join } from "node:path";
import { stringify } from "yaml";
import { freePort, must, Program, run } from "../process";
import { createFront } from "./front";
import { createAuthority, issueAdmin, issueServer, type KeyPair } from "./pki";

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

/** A real kube-apiserver and etcd, behind a front that plays the cluster's endpoint. Nothing runs until `boot`. */
export class Kubernetes {
  /** What `/version` reports, such as "v1.34.1". Set it to play `talosctl upgrade-k8s`. */
  version = "";
  /** How long the endpoint refuses connections after `boot`. */
  startupSeconds = 3;
  /** Which bearer tokens are an administrator's. */
  admitsToken: (token: string) => boolean = () => false;
  /** Starts what lives as long as one cluster does, once its API server is ready, and gives what stops it. */
  attach?: () => Promise<() => Promise<void>>;
  private stopAttached?: () => Promise<void>;
  private readonly port = freePort();
  private programs: Program[] = [];
  private booted?: { dir: string; ca: string; front: Server };
  private opening?: NodeJS.Timeout;

  constructor(private readonly scratch: string) {}

  /** An administrator's kubeconfig that bypasses the front, so it works while the endpoint is down. */
  get kubeconfig() {
    return join(this.cluster.dir, "kubeconfig");
  }

  /** Starts an empty cluster. */
  async boot(version: string) {
    await this.stop();
    this.version = version;
    const dir = mkdtempSync(join(this.scratch, "kubernetes-"));
    const ca = (await createAuthority(dir)).cert;
    const [server, admin] = await Promise.all([issueServer(dir), issueAdmin(dir)]);
    const apiPort = freePort();
    const live = { version: () => this.version, admitsToken: (token: string) => this.admitsToken(token) };
    this.booted = { dir, ca, front: createFront({ apiPort, ca, server, admin, ...live }) };
    writeFileSync(this.kubeconfig, kubeconfigText("rig", this.credentials(apiPort, admin)), { mode: 0o600 });

    const [etcd, peer] = [freePort(), freePort()].map((port) => `http://127.0.0.1:${port}`);
    this.spawn("etcd", [
      `--listen-client-urls=${etcd}`,
      `--advertise-client-urls=${etcd}`,
      `--listen-peer-urls=${peer}`,
    ]);
    const apiServer = this.spawn("kube-apiserver", [
      ...[`--etcd-servers=${etcd}`, "--bind-address=127.0.0.1", `--secure-port=${apiPort}`],
      ...[
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.96.0.0/12",
      ],
      ...["--tls-cert-file=server.crt", "--tls-private-key-file=server.key", "--client-ca-file=ca.crt"],
      ...["--service-account-key-file=server.crt", "--service-account-signing-key-file=server.key"],
      ...["--service-account-issuer=rig", "--anonymous-auth=false", "--authorization-mode=RBAC", "--allow-privileged"],
    ]);
    await apiServer.until(() => must(run("kubectl", ["--kubeconfig", this.kubeconfig, "get", "--raw", "/readyz"])));
    this.startComponent("kube-scheduler");
    this.startComponent("kube-controller-manager", ["--root-ca-file=ca.crt"]);
    this.stopAttached = await this.attach?.();
    this.opening = setTimeout(() => void this.up(), this.startupSeconds * 1000);
  }

  /** Runs a further part of the control plane until the rig stops. */
  startComponent(name: "kube-scheduler" | "kube-controller-manager", args: string[] = []) {
    return this.spawn(name, [`--kubeconfig=${this.kubeconfig}`, "--leader-elect=false", "--secure-port=0", ...args]);
  }

  /** A new administrator's certificate for the endpoint. */
  async newCredentials() {
    return this.credentials(this.port, await issueAdmin(this.cluster.dir));
  }

  /** Makes the endpoint answer. */
  async up() {
    clearTimeout(this.opening);
    const { front } = this.cluster;
    if (!front.listening) await once(front.listen(this.port, "127.0.0.1"), "listening");
  }

  /** Makes the endpoint refuse connections. The cluster keeps its objects. */
  async down() {
    clearTimeout(this.opening);
    const front = this.booted?.front;
    if (!front?.listening) return;
    front.close().closeAllConnections();
    await once(front, "close");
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

  private credentials(port: number, { cert, key }: KeyPair): Credentials {
    return {
      host: `https://127.0.0.1:${port}`,
      ca_certificate: btoa(this.cluster.ca),
      client_certificate: btoa(cert),
      client_key: btoa(key),
    };
  }

  private spawn(command: string, args: string[]) {
    const program = new Program(command, args, { cwd: this.cluster.dir });
    this.programs.push(program);
    return program;
  }
}
