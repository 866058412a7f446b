/** Turns a pod into processes, as a kubelet and a container runtime would. */
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Client } from "../kubernetes/client";
import { Program } from "../process";
import { mapValues, type Values } from "../stand-in/values";
import type { Container } from "./launch";

function fieldOf(pod: Values, { fieldPath }: Values): string {
  const [, path, key] = /^([\w.]+)(?:\['(.+)'\])?$/.exec(fieldPath)!;
  const value = path!.split(".").reduce((object, name) => object[name], pod);
  return key ? value[key] : value;
}

/** A token of a service account. Without an audience it is for the API server. */
export async function tokenOf(api: Client, namespace: string, account: string, audience?: string): Promise<string> {
  const spec = { expirationSeconds: 86400, audiences: audience ? [audience] : undefined };
  return (await api.call("POST", `/api/v1/namespaces/${namespace}/serviceaccounts/${account}/token`, { spec })).status
    .token;
}

async function secretOf(api: Client, pod: Values, name: string) {
  const { data } = await api.call("GET", `/api/v1/namespaces/${pod.metadata.namespace}/secrets/${name}`);
  return mapValues<string, string>(data, (value) => atob(value));
}

/** The files of a volume, by their paths in it. */
async function filesOf(api: Client, pod: Values, volume: Values): Promise<Record<string, string>> {
  const { secret, downwardAPI, projected, serviceAccountToken, configMap } = volume;
  if (secret) return secretOf(api, pod, secret.secretName);
  if (configMap?.name === "kube-root-ca.crt") return { "ca.crt": api.ca };
  if (serviceAccountToken) {
    const { path, audience } = serviceAccountToken;
    return { [path]: await tokenOf(api, pod.metadata.namespace, pod.spec.serviceAccountName, audience) };
  }
  const sources = await Promise.all((projected?.sources ?? []).map((source: Values) => filesOf(api, pod, source)));
  const fields = (downwardAPI?.items ?? []).map(({ path, fieldRef }: Values) => [path, fieldOf(pod, fieldRef)]);
  return Object.assign(Object.fromEntries(fields), ...sources);
}

/** A container's arguments, environment and files. Its resources are not passed on. */
export async function containerOf(api: Client, pod: Values, container = pod.spec.containers[0]): Promise<Container> {
  const { command = [], args = [], env = [], envFrom = [], volumeMounts = [] } = container;
  const variables: Record<string, string> = {};
  for (const { secretRef } of envFrom) Object.assign(variables, await secretOf(api, pod, secretRef.name));
  for (const { name, value = "", valueFrom } of env) {
    const { fieldRef, secretKeyRef } = valueFrom ?? {};
    if (!valueFrom) variables[name] = value;
    if (fieldRef) variables[name] = fieldOf(pod, fieldRef);
    if (secretKeyRef) variables[name] = (await secretOf(api, pod, secretKeyRef.name))[secretKeyRef.key]!;
  }
  const files: Record<string, string> = {};
  for (const { name, mountPath } of volumeMounts) {
    const volume = pod.spec.volumes.find((each: Values) => each.name === name);
    for (const [path, text] of Object.entries(await filesOf(api, pod, volume))) files[join(mountPath, path)] = text;
  }
  const expand = (arg: string) => arg.replace(/\$\((\w+)\)/g, (whole, name) => variables[name] ?? whole);
  return { args: [...command.slice(1), ...args].map(expand), env: variables, files };
}

export const podFolder = () => mkdtempSync(join(tmpdir(), "container-"));

/**
 * Starts a program in a mount namespace of its own. Files under /run, such as its service account's, are at their usual
 * paths. The arguments name any other file at its place in `root`.
 */
export function startContainer(api: Client, path: string, { args, env, files }: Container, root = podFolder()) {
  const placeOf = (file: string) => join(root, file.replace(/^\/var\/run\//, "/run/"));
  mkdirSync(join(root, "run"), { recursive: true });
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(placeOf(file)), { recursive: true });
    writeFileSync(placeOf(file), text);
  }
  const inRoot = (arg: string) => Object.keys(files).reduce((text, file) => text.replace(file, placeOf(file)), arg);
  const script = 'mount --bind run /run && exec "$@"';
  return new Program("unshare", ["--mount", "sh", "-c", script, "sh", path, ...args.map(inRoot)], {
    cwd: root,
    env: { ...env, KUBERNETES_SERVICE_HOST: api.server.hostname, KUBERNETES_SERVICE_PORT: api.server.port },
  });
}
