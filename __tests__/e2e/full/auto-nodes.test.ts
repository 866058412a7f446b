import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describeUpstream } from "../../support/upstream";
import {
  CREATED_IN_AZURE,
  platformObjectErrors,
  valuesTextOf,
  vclusterYamlErrors,
  withAutoNodes,
} from "../../support/vcluster";
import { checkNothingLeft, checkPlanIsEmpty, inventory, must, Rig, shippedVariables, type Graph } from "../rig";
import { valuesOf } from "../rig/project";
import { credentialsFor, LOAD_BALANCER, playPlatform } from "../rig/vcluster/platform";
import {
  ANY_SECRET,
  AZURE_SECRET,
  credentialsLike,
  inPlatform,
  instances,
  read,
  secretsOf,
} from "../support/auto-nodes";
import { addressesOf, hasRealChart, validateStrictly } from "../support/karpenter";

const variables = shippedVariables("auto-nodes");

/** Terraform destroys each address before the next. */
function expectDestroyOrder(graph: Graph, ...addresses: string[]) {
  const broken = addresses.slice(1).filter((address, index) => !graph.dependsOn(addresses[index]!, address));
  expect(broken).toEqual([]);
}

describeUpstream("envs/auto-nodes.tfvars", () => {
  let rig: Rig, env: NodeJS.ProcessEnv, before: string[], certificate: unknown, printed: string, outputs: any;
  let firstOutputs: any;
  beforeAll(async () => {
    rig = await Rig.start({ name: "auto-nodes", variables });
    certificate = await playPlatform(rig);
    before = await inventory(rig.aws);
    await rig.deploy();
    firstOutputs = await rig.outputs();

    env = await credentialsFor(variables);
    Object.assign(rig.env, env);
    await rig.edit(withAutoNodes(await valuesOf(variables), { activated: true }));
    printed = (await rig.apply()).output;
    outputs = await rig.outputs();
  });
  afterAll(() => rig?.stop());

  test("as shipped it deploys with no credentials, and says how to activate it", () => {
    expect(firstOutputs.vcluster_next_steps).toContain("Then set auto_nodes.activated = true and deploy again.");
    expect(outputs.vcluster_next_steps).toBeUndefined();
  });

  test("the platform answers on 443 alone, with the certificate for its host", async () => {
    const { items } = await read(rig, "services");
    const [service, ...others] = items.filter(({ spec }: any) => spec.type !== "ClusterIP");
    expect(others).toEqual([]);
    expect(service.spec).toMatchObject({ type: "LoadBalancer", ports: [{ port: 443 }] });
    expect(service.metadata.annotations).toMatchObject({
      "service.beta.kubernetes.io/aws-load-balancer-ssl-cert": certificate,
      "service.beta.kubernetes.io/aws-load-balancer-subnets": expect.stringMatching(/^subnet-\w+,subnet-\w+$/),
    });
    expect(outputs).toMatchObject({
      vcluster_url: "https://vcluster.example.com",
      vcluster_load_balancer: LOAD_BALANCER,
    });
    expect(atob((await read(rig, "secret", "vcluster-platform-admin")).data.password)).toBe(
      outputs.vcluster_admin_password,
    );
    if (!hasRealChart(rig, "platform")) return;

    const { metadata, spec } = (await read(rig, "deployment", "loft")).spec.template;
    const [{ env: podEnv, ports, image }] = spec.containers;
    expect(metadata.labels).toMatchObject(service.spec.selector);
    expect(ports).toContainEqual({ name: service.spec.ports[0].targetPort, containerPort: 10443, protocol: "TCP" });
    expect(image).toBe("ghcr.io/loft-sh/vcluster-platform:4.11.2");
    expect(spec.nodeSelector).toEqual(rig.eks.nodeGroups.find("system").labels);
    expect(podEnv).toContainEqual({ name: "DISABLE_LOFT_ROUTER", value: "true" });
    expect(podEnv).toContainEqual({
      name: "LOFT_ADMIN_PASSWORD",
      valueFrom: { secretKeyRef: { name: "vcluster-platform-admin", key: "password" } },
    });
    expect(podEnv.map(({ name }: any) => name)).not.toContain("ADMIN_PASSWORD_HASH");
    expect(atob((await read(rig, "secret", "loft-manager-config")).data.config)).toContain(
      "loftHost: vcluster.example.com",
    );
    expect((await read(rig, "poddisruptionbudgets")).items).toEqual([]);
    const manifest = await must(rig.helm(["get", "manifest", "vcluster-platform-endpoint", "-n", "vcluster-platform"]));
    await must(validateStrictly(rig, manifest.stdout));
  });

  test("each provider has one labelled Secret, with its credentials as typed", async () => {
    expect(await secretsOf(rig, "ms-azure")).toEqual([AZURE_SECRET]);
    expect(await secretsOf(rig, "aws-ec2")).toEqual([credentialsLike("AWS_")]);
    expect(await secretsOf(rig, "gcp-compute")).toEqual([credentialsLike("GOOGLE_")]);
  });

  test("no credential is in the synthesized files, or in what the deploy printed", () => {
    const files = readdirSync(rig.project.stackDir, { recursive: true, encoding: "utf8" }).filter(
      (file) => /\.(json|yaml)$/.test(file) && !file.startsWith(".terraform"),
    );
    expect(files).toContain("cdk.tf.json");
    expect(printed).toContain("helm_release.provider_ms-azure_credentials");
    for (const text of [printed, ...files.map((file) => readFileSync(join(rig.project.stackDir, file), "utf8"))]) {
      expect(text).not.toMatch(ANY_SECRET);
      expect(text).not.toContain(outputs.vcluster_admin_password);
    }
  });

  test("what reached the API passes upstream's schemas", async () => {
    const objects = [...(await read(rig, "nodeproviders")).items, ...(await instances(rig))];
    expect(objects.map(({ metadata }) => metadata.name)).toEqual(["aws-ec2", "gcp-compute", "ms-azure", "team-a"]);
    expect(objects.flatMap(platformObjectErrors)).toEqual([]);
    expect(objects[3].metadata.namespace).toBe("p-default");
    expect(vclusterYamlErrors(valuesTextOf(objects[3]))).toEqual([]);
  });

  test("a second plan is empty", () => checkPlanIsEmpty(rig));

  test("in Terraform's graph the tenant goes first, then its provider, the platform and the cluster", async () => {
    const graph = await rig.graph();
    const releases = (...names: string[]) => names.map((name) => `helm_release.${name}`);
    expectDestroyOrder(graph, ...releases("tenant_team-a", "provider_ms-azure"));
    for (const provider of ["provider_ms-azure", "provider_aws-ec2", "provider_gcp-compute"]) {
      expectDestroyOrder(graph, ...releases(provider, `${provider}_credentials`));
      expectDestroyOrder(graph, ...releases(provider, "platform_endpoint", "platform", "lb_controller"));
    }
    const needs = addressesOf(
      rig,
      ...["aws_eks_addon", "aws_eks_node_group", "aws_eks_pod_identity_association", "kubernetes_storage_class_v1"],
      ...["aws_nat_gateway", "aws_internet_gateway", "aws_route", "aws_route_table_association"],
    );
    expect(needs.filter((address) => !graph.dependsOn("helm_release.platform", address))).toEqual([]);
  });

  test("destroy needs no credentials, removes nothing until the tenant is gone, and leaves nothing", async () => {
    const setFinalizers = (...finalizers: string[]) => {
      const patch = ["--type=merge", "-p", JSON.stringify({ metadata: { finalizers } })];
      return must(rig.kubectl(["patch", "virtualclusterinstance", "team-a", "-n", "p-default", ...patch]));
    };
    await setFinalizers("rig.test/vms");
    for (const name of Object.keys(env)) rig.env[name] = undefined;
    await rig.edit({ enable_deletion_protection: false });
    let ended = false;
    const destroy = rig.destroy().finally(() => (ended = true));
    while (!ended && !(await instances(rig))[0].metadata.deletionTimestamp) await sleep(1000);
    // Long enough for anything that does not wait to show itself.
    await sleep(10_000);
    await inPlatform(rig, "get", "nodeprovider/ms-azure", "service/vcluster-platform-endpoint");
    expect(await secretsOf(rig, "ms-azure")).toHaveLength(1);
    await must(rig.helm(["status", "vcluster-platform", "-n", "vcluster-platform"]));
    await setFinalizers();
    await destroy;
    expect(await checkNothingLeft(rig, before)).toEqual([]);
  });
});

describe("with create_credentials", () => {
  let rig: Rig;
  beforeAll(async () => {
    const edited = withAutoNodes(await valuesOf(variables), { ...CREATED_IN_AZURE, activated: true });
    rig = await Rig.start({ name: "azure", variables: JSON.stringify(edited) });
  });
  afterAll(() => rig?.stop());

  const validate = async () => JSON.parse((await rig.terraform(["validate", "-json"])).stdout);

  test("the real azurerm and azuread providers validate it", async () => {
    expect(await validate()).toMatchObject({ valid: true, diagnostics: [] });
  });

  test("the service principal keeps its permissions until the provider is gone", async () => {
    const graph = await rig.graph();
    const secret = ["helm_release.provider_ms-azure", "helm_release.provider_ms-azure_credentials"];
    const types = Object.keys(rig.stack.resource).filter((type) => type.startsWith("azure"));
    expect(types).toHaveLength(6);
    for (const address of addressesOf(rig, ...types)) expectDestroyOrder(graph, ...secret, address);
  });

  test("they would refuse a wrong argument", async () => {
    const stack = structuredClone(rig.stack);
    Object.values<any>(stack.resource.azuread_application)[0].displayname = "x";
    rig.project.writeStackFile("cdk.tf.json", stack);
    expect(JSON.stringify((await validate()).diagnostics)).toContain("displayname");
  });
});
