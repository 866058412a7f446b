import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { must, Program, run } from "../process";
import { createAuthority, issueClient, issueServer, type KeyPair } from "./pki";

/** What a distribution decides about kube-apiserver. The rig decides where it listens and where etcd is. */
export interface ApiServerSettings {
  authority: KeyPair;
  /** Signs the certificate that the API server shows to aggregated APIs, which it reads as front-proxy-client.crt. */
  aggregatorAuthority?: KeyPair;
  /** By name, without the dashes. A path is relative to the folder that holds `files`. */
  flags: Record<string, string | string[]>;
  files: Record<string, string>;
}

/** For a cluster whose API server we do not configure, as on EKS. */
export async function plainSettings(): Promise<ApiServerSettings> {
  const flags = {
    "service-cluster-ip-range": "10.96.0.0/12",
    "service-account-key-file": "ca.crt",
    "service-account-signing-key-file": "ca.key",
    "service-account-issuer": "rig",
    "anonymous-auth": "false",
    "authorization-mode": "RBAC",
    "allow-privileged": "true",
  };
  return { authority: await createAuthority(), flags, files: {} };
}

export interface Place {
  dir: string;
  port: number;
  etcd: string;
}

/** Writes the files that the flags name, and starts the program. */
export async function startApiServer({ dir, port, etcd }: Place, settings: ApiServerSettings) {
  const { authority, aggregatorAuthority } = settings;
  const pairs = {
    ca: authority,
    server: await issueServer(authority, ["127.0.0.1", "localhost"]),
    "aggregator-ca": aggregatorAuthority,
    "front-proxy-client": aggregatorAuthority && (await issueClient(aggregatorAuthority, "/CN=front-proxy-client")),
  };
  for (const [name, pair] of Object.entries(pairs)) {
    if (!pair) continue;
    writeFileSync(join(dir, `${name}.crt`), pair.cert);
    writeFileSync(join(dir, `${name}.key`), pair.key);
  }
  for (const [name, text] of Object.entries(settings.files)) writeFileSync(join(dir, name), text);
  const flags = {
    ...settings.flags,
    "etcd-servers": etcd,
    "bind-address": "127.0.0.1",
    "secure-port": port,
    "advertise-address": "127.0.0.1",
    "endpoint-reconciler-type": "none",
    "tls-cert-file": "server.crt",
    "tls-private-key-file": "server.key",
    "client-ca-file": "ca.crt",
  };
  const args = Object.entries(flags).flatMap(([name, values]) => [values].flat().map((value) => `--${name}=${value}`));
  return new Program("kube-apiserver", args, { cwd: dir });
}

export const untilReady = (apiServer: Program, kubeconfig: string) =>
  apiServer.until(() => must(run("kubectl", ["--kubeconfig", kubeconfig, "get", "--raw", "/readyz"])));
