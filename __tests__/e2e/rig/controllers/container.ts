/** Turns a pod into a process, as a kubelet and a container runtime would. */
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Client } from "../kubernetes/client";
import { Program } from "../process";
import { mapValues, type Values } from "../stand-in/values";
import type { Container } from "./launch";

const SERVICE_ACCOUNT = "/run/secrets/kubernetes.io/serviceaccount";

function fieldOf(pod: Values, { fieldPath }: Values): string {
  const [, path, key] = /^([\w.]+)(?:\['(.+)'\])?$/.exec(fieldPath)!;
  const value = path!.split(".").reduce((object, name) => object[name], pod);
  return key ? value[key] : value;
}

/** The first container's arguments, environment and downward API files. Its resources are not passed on. */
export async function containerOf(api: Client, pod: Values): Promise<Container> {
  const { command = [], args = [], env = [], envFrom = [], volumeMounts = [] } = pod.spec.containers[0];
  const secret = async (name: string) => {
    const { data } = await api.call("GET", `/api/v1/namespaces/${pod.metadata.namespace}/secrets/${name}`);
    return mapValues<string, string>(data, (value) => atob(value));
  };
  const variables: Record<string, string> = {};
  for (const { secretRef } of envFrom) Object.assign(variables, await secret(secretRef.name));
  for (const { name, value = "", valueFrom } of env) {
    const { fieldRef, secretKeyRef } = valueFrom ?? {};
    if (!valueFrom) variables[name] = value;
    if (fieldRef) variables[name] = fieldOf(pod, fieldRef);
    if (secretKeyRef) variables[name] = (await secret(secretKeyRef.name))[secretKeyRef.key]!;
  }
  const files = volumeMounts.flatMap(({ name, mountPath }: Values) =>
    (pod.spec.volumes.find((volume: Values) => volume.name === name).downwardAPI?.items ?? []).map(
      ({ path, fieldRef }: Values) => [join(mountPath, path), fieldOf(pod, fieldRef)],
    ),
  );
  return { args: [...command.slice(1), ...args], env: variables, files: Object.fromEntries(files) };
}

/** Starts a program with the pod's service account at the usual path, in a mount namespace of its own. */
export async function startContainer(api: Client, pod: Values, path: string, { args, env, files }: Container) {
  const { namespace } = pod.metadata;
  const account = `/api/v1/namespaces/${namespace}/serviceaccounts/${pod.spec.serviceAccountName}`;
  const { token } = (await api.call("POST", `${account}/token`, { spec: { expirationSeconds: 86400 } })).status;
  const identity = Object.entries({ token, namespace, "ca.crt": api.ca });

  const root = mkdtempSync(join(tmpdir(), "container-"));
  for (const [file, text] of [...Object.entries(files), ...identity.map(([n, t]) => [join(SERVICE_ACCOUNT, n), t])]) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  }
  const inRoot = (arg: string) => Object.keys(files).reduce((text, file) => text.replace(file, join(root, file)), arg);
  const script = 'mount --bind run /run && exec "$@"';
  return new Program("unshare", ["--mount", "sh", "-c", script, "sh", path, ...args.map(inRoot)], {
    cwd: root,
    env: { ...env, KUBERNETES_SERVICE_HOST: api.server.hostname, KUBERNETES_SERVICE_PORT: api.server.port },
  });
}
