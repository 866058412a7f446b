import { S3 } from "@aws-sdk/client-s3";
import { randomUUID } from "node:crypto";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { must, run, until, type Rig } from "../rig";
import { containerOf, startContainer } from "../rig/controllers/container";
import { isReady } from "../rig/kubernetes/client";
import { freePort, Program } from "../rig/process";
import { findProgram } from "../rig/programs";
import type { Values } from "../rig/stand-in/values";

export const PAUSE = { name: "pause", image: "registry.k8s.io/pause:3.10" };

/** Starts the backup job now, and runs the real talos-backup as its pod would. */
export async function runBackup(rig: Rig) {
  const name = `now-${randomUUID().slice(0, 8)}`;
  const { api } = rig.kubelets;
  await must(rig.kubectl(["create", "job", name, "--from=cronjob/etcd-backup", "--namespace=etcd-backup"]));
  const pod: Values = await until("the backup's pod", () =>
    rig.kubelets.pods.find(({ metadata, spec }) => metadata.name.startsWith(name) && spec.nodeName),
  );
  const container = await until("the pod's volumes", () => containerOf(api, pod).catch(() => undefined), 30);
  const { AWS_ACCESS_KEY_ID: key, CUSTOM_S3_ENDPOINT: endpoint } = container!.env;
  if (key && !endpoint) await rig.aws.iam.enforceOnKey(key);
  // Its SDK makes the client for STS before it reads AWS_ENDPOINT_URL.
  const url = rig.aws.config.endpoint;
  const env = { ...container!.env, ...(!endpoint && { AWS_ENDPOINT_URL_S3: url, AWS_ENDPOINT_URL_STS: url }) };
  await must(startContainer(api, findProgram("talos-backup")!, { ...container!, env }).done);
  return { pod, container: container! };
}

/** The keys of the objects at an s3:// URL. */
export async function objectsAt(rig: Rig, url: string) {
  const { hostname: Bucket, pathname } = new URL(url);
  const { Contents = [] } = await new S3(rig.aws.config).listObjectsV2({ Bucket, Prefix: pathname.slice(1) });
  return Contents.map(({ Key }) => Key!);
}

export async function download(rig: Rig, url: string, Key: string) {
  const { Body } = await new S3(rig.aws.config).getObject({ Bucket: new URL(url).hostname, Key });
  const file = join(mkdtempSync(join(rig.project.dir, "backup-")), "snapshot");
  writeFileSync(file, await Body!.transformToByteArray());
  return file;
}

/** Restores a snapshot into a new etcd, and gives the keys that this has under a prefix. */
export async function restoredKeys(file: string, prefix: string) {
  const [dir, client, peer] = [`${file}.etcd`, `http://127.0.0.1:${freePort()}`, `http://127.0.0.1:${freePort()}`];
  await must(run("etcdctl", ["snapshot", "restore", file, `--data-dir=${dir}`]));
  const urls = [`--listen-client-urls=${client}`, `--advertise-client-urls=${client}`, `--listen-peer-urls=${peer}`];
  const etcd = new Program("etcd", [`--data-dir=${dir}`, ...urls]);
  try {
    await etcd.until(/ready to serve client requests/);
    const { stdout } = await must(run("etcdctl", [`--endpoints=${client}`, "get", prefix, "--prefix", "--keys-only"]));
    return stdout.split("\n").filter(Boolean);
  } finally {
    await etcd.kill();
  }
}

/** The Deployments, StatefulSets and DaemonSets that lack a ready pod, and every pod that admission refused. */
export async function unhealthyWorkloads(rig: Rig) {
  const { api } = rig.kubelets;
  const list = async (path: string): Promise<Values[]> => (await api.call("GET", path)).items;
  const workloads = await Promise.all(
    ["deployments", "statefulsets", "daemonsets"].map((kind) => list(`/apis/apps/v1/${kind}`)),
  );
  const short = workloads
    .flat()
    .filter(
      ({ spec, status }) =>
        (status.readyReplicas ?? status.numberReady ?? 0) < Math.min(1, spec.replicas ?? status.desiredNumberScheduled),
    );
  const refused = (await list("/api/v1/events?fieldSelector=reason=FailedCreate")).filter(({ message }) =>
    /PodSecurity/.test(message),
  );
  return [
    ...short.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`),
    ...refused.map(({ message }) => message),
  ];
}

export const readyPodsIn = (rig: Rig, namespace: string) =>
  rig.kubelets.pods.filter((pod) => pod.metadata.namespace === namespace && isReady(pod));

/** Whether the API server accepts a token. */
export async function accepts(rig: Rig, token: string) {
  return (
    (await rig.kubelets.api.call("POST", "/apis/authentication.k8s.io/v1/tokenreviews", { spec: { token } })).status
      .authenticated === true
  );
}

/** Asks for a serving certificate as a node would, and says whether that was approved. */
export async function approves(rig: Rig, node: string, names: string[]) {
  const name = `csr-${randomUUID()}`;
  const key = "-noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout /dev/null".split(" ");
  const subject = ["-subj", `/O=system:nodes/CN=system:node:${node}`, "-addext", `subjectAltName=${names.join(",")}`];
  const { stdout } = await must(run("openssl", ["req", "-new", "-config", "/dev/null", ...key, ...subject]));
  const spec = {
    request: btoa(stdout),
    signerName: "kubernetes.io/kubelet-serving",
    usages: ["digital signature", "server auth"],
  };
  const request = { apiVersion: "certificates.k8s.io/v1", kind: "CertificateSigningRequest", metadata: { name }, spec };
  const as = [`--as=system:node:${node}`, "--as-group=system:nodes"];
  await must(rig.kubectl([...as, "create", "--validate=false", "--filename=-"], JSON.stringify(request)));
  const verdict = async () =>
    (await rig.kubelets.api.call("GET", `/apis/certificates.k8s.io/v1/certificatesigningrequests/${name}`)).status
      .conditions?.[0].type;
  return (await until("the approver's verdict", verdict, 90)) === "Approved";
}

export const SERVICE_ACCOUNTS = {
  "shop/api": { statements: [{ actions: ["s3:ListAllMyBuckets"], resources: ["*"] }] },
};
export const issuerOf = (token: string) => JSON.parse(Buffer.from(token.split(".")[1]!, "base64url").toString()).iss;
