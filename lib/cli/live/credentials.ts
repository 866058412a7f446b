import { DescribeClusterCommand } from "@aws-sdk/client-eks";
import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { InputError, valueAt } from "../../core/problems";
import { toYaml } from "../../core/yaml";
import { tokenCommand } from "../../modules/aws/eks/rules";
import { placeOf } from "../../modules/aws/rules/account";
import type { AwsClusterSpec, ClusterSpec } from "../../spec/cluster";
import type { Operation } from "../../spec/operation";
import { connect, sent, targetIn, wrongAccount } from "../aws";
import { runProgram } from "../programs";
import { notDeployed, type Outputs } from "./stack";

/** The text of an administrator's config files. */
export interface Credentials {
  readonly kubeconfig: string;
  readonly talosconfig?: string;
}

export interface Deployment {
  /** The stack's name. */
  readonly name: string;
  readonly spec: ClusterSpec;
  readonly operation: Operation;
  readonly outputs: Outputs;
  readonly scratch: string;
}

async function fromEks({ aws, identity }: AwsClusterSpec): Promise<Credentials> {
  const target = targetIn(aws, identity);
  const name = identity.clusterName;
  const { cluster } = await sent(connect(target).eks.send(new DescribeClusterCommand({ name })), target);
  const { account } = placeOf(cluster?.arn);
  if (target.accountId && account !== target.accountId) throw wrongAccount(target.accountId, account);
  const server = { server: cluster?.endpoint, "certificate-authority-data": cluster?.certificateAuthority?.data };
  const kubeconfig = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster: server }],
    users: [{ name, user: { exec: tokenCommand(name, aws) } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    "current-context": name,
  };
  return { kubeconfig: toYaml(kubeconfig) };
}

/** A person signs in to Omni with a browser. A service account cannot, and gets a token. */
async function fromOmni({ spec, scratch }: Deployment, endpoint: string, toKeep: boolean): Promise<Credentials> {
  const omnictl = { command: "omnictl", install: "the omnictl of your Omni", env: { OMNI_ENDPOINT: endpoint } };
  const download = async (kind: string, ...options: string[]): Promise<string> => {
    const file = join(scratch, `omni-${kind}`);
    const args = [kind, file, "--cluster", spec.identity.clusterName, "--merge=false", ...options];
    const { ok, stderr } = await runProgram(omnictl, args);
    if (ok) return readFileSync(file, "utf8");
    throw new InputError([`omnictl cannot fetch the ${kind} from ${endpoint}: ${stderr.trim().split("\n").at(-1)}`]);
  };
  const token = (lifetime: string): string[] => ["--service-account", "--user", "clusters", "--ttl", lifetime];
  if (!toKeep) return { kubeconfig: await download("kubeconfig", ...token("10m")) };
  return {
    kubeconfig: await download("kubeconfig", ...(process.env.OMNI_SERVICE_ACCOUNT_KEY ? token("24h") : [])),
    talosconfig: await download("talosconfig"),
  };
}

/** Fetches the credentials from whoever holds them. `toKeep` says that the user keeps them after this command. */
export async function fetchCredentials(deployment: Deployment, toKeep = false): Promise<Credentials> {
  const { name, spec, operation, outputs } = deployment;
  if (operation.manager === "eks") return fromEks(spec as AwsClusterSpec);
  if (operation.manager === "omni") return fromOmni(deployment, operation.endpoint, toKeep);
  const { kubeconfig, talosconfig } = outputs;
  if (!kubeconfig || !talosconfig) throw notDeployed(name);
  return { kubeconfig, talosconfig };
}

function pemAt(config: unknown, ...path: (string | number)[]): string | undefined {
  const encoded = valueAt(config, path);
  return typeof encoded === "string" ? Buffer.from(encoded, "base64").toString() : undefined;
}

/** Returns the certificate of the cluster's Kubernetes CA, as PEM. */
export function authorityOf({ kubeconfig }: Credentials): string {
  return pemAt(parse(kubeconfig), "clusters", 0, "cluster", "certificate-authority-data") ?? "";
}

/** Returns when each client certificate expires, in ISO 8601. Credentials that use tokens have no entry. */
export function expiryOf({ kubeconfig, talosconfig = "{}" }: Credentials): Record<string, string> {
  const talos = parse(talosconfig) as { context?: string };
  const certificates = {
    kubeconfig: pemAt(parse(kubeconfig), "users", 0, "user", "client-certificate-data"),
    talosconfig: pemAt(talos, "contexts", talos.context ?? "", "crt"),
  };
  return Object.fromEntries(
    Object.entries(certificates).flatMap(([file, pem]) =>
      pem ? [[file, new Date(new X509Certificate(pem).validTo).toISOString()]] : [],
    ),
  );
}
