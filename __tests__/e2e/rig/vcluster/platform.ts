import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CLOUDS, credentialVariable, type CloudName } from "../../../../lib/modules/vcluster/rules/clouds";
import { must, run } from "../process";
import { valuesOf } from "../project";
import type { Rig } from "../rig";

/** Well-formed, and of no account. */
export const CREDENTIALS: Record<string, string> = {
  ARM_CLIENT_ID: "11111111-1111-1111-1111-111111111111",
  ARM_CLIENT_SECRET: 'rig~azure."secret",${x}\\',
  ARM_SUBSCRIPTION_ID: "22222222-2222-2222-2222-222222222222",
  ARM_TENANT_ID: "33333333-3333-3333-3333-333333333333",
  AWS_ACCESS_KEY_ID: "AKIARIG",
  AWS_SECRET_ACCESS_KEY: "rig/aws+secret",
  GOOGLE_CREDENTIALS: '{\n  "type": "service_account",\n  "private_key": "rig\\ngoogle-secret"\n}',
};

export const LOAD_BALANCER = "platform.elb.rig.test";
const ENDPOINT = "vcluster-platform-endpoint";

const credentialsOf = (cloud: CloudName) => CLOUDS[cloud].credentials.map(({ key }) => [key, CREDENTIALS[key]!]);

/** The `TF_VAR_` values that a user of this variables file would export. */
export async function credentialsFor(variables: string): Promise<NodeJS.ProcessEnv> {
  const providers = Object.entries<any>((await valuesOf(variables)).auto_nodes?.providers ?? {});
  return Object.fromEntries(
    providers.flatMap(([name, { cloud }]) =>
      credentialsOf(cloud).map(([key, value]) => [`TF_VAR_${credentialVariable(name, key!)}`, value]),
    ),
  );
}

/** What a user brings: an issued certificate for `host`. Gives its ARN. */
async function importCertificate(rig: Rig, host: string): Promise<string> {
  const [cert, key] = ["host.crt", "host.key"].map((name) => join(rig.project.dir, name)) as [string, string];
  const request = "req -x509 -config /dev/null -days 365 -noenc -newkey rsa:2048".split(" ");
  await must(run("openssl", [...request, "-subj", `/CN=${host}`, "-out", cert, "-keyout", key]));
  const body = { Certificate: readFileSync(cert, "base64"), PrivateKey: readFileSync(key, "base64") };
  return (await rig.aws.callJson("acm", "CertificateManager.ImportCertificate", body)).CertificateArn;
}

function definition(kind: string, scope: string) {
  const [group, plural] = ["management.loft.sh", `${kind.toLowerCase()}s`];
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope, names: { kind, plural }, versions: [{ name: "v1", served: true, storage: true, schema }] },
  };
}

/** What the platform's pod and the load balancer controller would do, and the Secrets that the user would make. */
async function comeUp(rig: Rig, { providers = {}, tenants = {} }: any) {
  const kubectl = (args: string[], input?: string) => must(rig.kubectl(["-n", "vcluster-platform", ...args], input));
  const projects = new Set(["default", ...Object.values<any>(tenants).flatMap(({ project }) => project ?? [])]);
  const secrets = Object.values<any>(providers).filter((provider) => provider.credentials_secret);
  const items = [
    definition("NodeProvider", "Cluster"),
    definition("VirtualClusterInstance", "Namespaced"),
    ...[...projects].map((project) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name: `p-${project}` } })),
    ...secrets.map(({ credentials_secret: name, cloud }) => ({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name },
      stringData: Object.fromEntries(credentialsOf(cloud)),
    })),
  ];
  // The real chart hands the group to its pod, which does not run.
  await kubectl(["delete", "apiservice", "v1.management.loft.sh", "--ignore-not-found", "--wait=false"]);
  await kubectl(["create", "--validate=false", "-f", "-"], JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  await kubectl(["wait", "--for=condition=Established", "crd", ...items.slice(0, 2).map((crd) => crd.metadata.name)]);
  // Last, because the deploy waits for this and then goes on to the providers.
  const status = { loadBalancer: { ingress: [{ hostname: LOAD_BALANCER }] } };
  await kubectl(["patch", "service", ENDPOINT, "--subresource=status", "-p", JSON.stringify({ status })]);
}

/**
 * Emulates vCluster Platform for a stack with `auto_nodes`, and does nothing for another. Call it before the deploy. Two
 * CRDs that take any object stand in for its API, and appear only once its release and its Service exist. It makes no
 * tenant and no VM. Gives the ARN of the certificate that it puts in ACM.
 */
export async function playPlatform(rig: Rig) {
  const { auto_nodes: settings } = await valuesOf(rig.variables);
  if (!settings) return undefined;
  if (rig.stack.resource.azurerm_resource_group) {
    throw new Error("Nothing emulates Azure in the rig. Rehearse a copy without create_credentials.");
  }
  // The real chart's webhook refuses every Service while nothing answers it, and the rig does not run that controller.
  const noWebhook = { set: [{ name: "enableServiceMutatorWebhook", value: "false" }] };
  rig.project.writeStackFile("platform_override.tf.json", { resource: { helm_release: { lb_controller: noWebhook } } });

  const hasEndpoint = async () =>
    rig.eks.addons.has("coredns") && (await rig.kubectl(["get", "service", ENDPOINT, "-n", "vcluster-platform"])).ok;
  void (async () => {
    // After a failed deploy there may be no API to ask. The timer keeps no process alive.
    while (!(await hasEndpoint().catch(() => false))) await sleep(2000, undefined, { ref: false });
    await comeUp(rig, settings);
  })().catch((error) => process.stderr.write(`The stand-in for vCluster Platform failed: ${error.message}\n`));
  return importCertificate(rig, settings.host.toLowerCase().replace(/\.$/, ""));
}
