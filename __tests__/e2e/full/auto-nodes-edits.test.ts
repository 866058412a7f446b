import { parse } from "yaml";
import { describeUpstream } from "../../support/upstream";
import {
  EVERY_SETTING,
  platformObjectErrors,
  valuesTextOf,
  vclusterYamlErrors,
  withAutoNodes,
} from "../../support/vcluster";
import { checkPlanIsEmpty, Rig, shippedVariables, type Plan } from "../rig";
import { valuesOf } from "../rig/project";
import { CREDENTIALS, credentialsFor, LOAD_BALANCER, playPlatform } from "../rig/vcluster/platform";
import {
  ANY_SECRET,
  AZURE_SECRET,
  credentialsLike,
  inPlatform,
  instances,
  read,
  secretsOf,
} from "../support/auto-nodes";
import { realChanges } from "../support/plans";

/** The guards that refused a plan, as `block key`. */
const refusals = ({ error = "" }: Plan) =>
  [...error.matchAll(/terraform_data\.(\w+)\["([^"]+)"\] has lifecycle.prevent_destroy/g)]
    .map(([, block, key]) => `${block!.replace(/_(until|while)_.*/, "")} ${key}`)
    .sort();

describeUpstream("auto_nodes, from the first deploy on", () => {
  let rig: Rig, deployed: any, exported: NodeJS.ProcessEnv;
  const edited = (changes: Record<string, unknown>) => ({ auto_nodes: withAutoNodes(deployed, changes).auto_nodes });
  const plan = (changes: Record<string, unknown>) => rig.planEdit(edited(changes));

  beforeAll(async () => {
    deployed = withAutoNodes(await valuesOf(shippedVariables("auto-nodes")), {
      ...EVERY_SETTING,
      activated: true,
      "providers.aws-ec2.credentials_secret": "own-aws",
    });
    exported = await credentialsFor(JSON.stringify(deployed));
    const variables = JSON.stringify({ ...deployed, ...edited({ activated: false }) });
    rig = await Rig.start({ name: "auto-nodes", variables });
    await playPlatform(rig);
    await rig.apply();
  });
  afterAll(() => rig?.stop());

  test("the first deploy needs no credentials, makes the platform alone and says what comes next", async () => {
    expect([...(await read(rig, "nodeproviders")).items, ...(await instances(rig))]).toEqual([]);
    expect((await rig.outputs()).vcluster_next_steps).toContain(
      `Make vcluster.example.com a CNAME of ${LOAD_BALANCER}.`,
    );
  });

  test("the second fails its plan for each credential that is missing, empty or malformed, by name", async () => {
    Object.assign(rig.env, exported, {
      TF_VAR_ms_azure_arm_client_secret: undefined,
      TF_VAR_ms_azure_arm_tenant_id: " \n",
      TF_VAR_gcp_compute_google_credentials: "./google-secret.json",
    });
    const setKey = (value: string | null) =>
      inPlatform(rig, "patch", "secret", "own-aws", "-p", JSON.stringify({ data: { AWS_SECRET_ACCESS_KEY: value } }));
    await setKey(null);
    const { error, output } = await plan({});
    await setKey(btoa(CREDENTIALS.AWS_SECRET_ACCESS_KEY!));
    expect([...error!.matchAll(/(\w+)(?: of the Secret \S+)? is missing/g)].map(([, name]) => name).sort()).toEqual([
      "AWS_SECRET_ACCESS_KEY",
      "TF_VAR_gcp_compute_google_credentials",
      "TF_VAR_ms_azure_arm_client_secret",
      "TF_VAR_ms_azure_arm_tenant_id",
    ]);
    expect(output).not.toMatch(ANY_SECRET);
  });

  test("with them it makes providers and tenants that pass upstream's schemas, and the next plan is empty", async () => {
    Object.assign(rig.env, exported, { TF_VAR_ms_azure_arm_client_id: `${CREDENTIALS.ARM_CLIENT_ID}\n` });
    await rig.edit(edited({}));
    expect((await rig.apply()).output).not.toMatch(ANY_SECRET);
    const [providers, tenants] = [(await read(rig, "nodeproviders")).items, await instances(rig)];
    expect([providers.length, tenants.length]).toEqual([3, 3]);
    expect([...providers, ...tenants].flatMap(platformObjectErrors)).toEqual([]);
    expect(tenants.map(valuesTextOf).flatMap(vclusterYamlErrors)).toEqual([]);
    expect(providers[0].spec.properties.note).toBe('a "${b}" %{c} \\');
    expect(Object.values(parse(valuesTextOf(tenants[2])).controlPlane.service.annotations)).toContainEqual(
      expect.stringMatching(/^subnet-\w+,subnet-\w+$/),
    );
    expect(await secretsOf(rig, "ms-azure")).toEqual([AZURE_SECRET]);
    expect(await secretsOf(rig, "aws-ec2")).toEqual([credentialsLike("AWS_")]);
    await checkPlanIsEmpty(rig);
  });

  test("a new secret, type, limit and tenant change only their own releases, and show no credential", async () => {
    rig.env.TF_VAR_ms_azure_arm_client_secret = "rig~azure-rotated";
    await rig.edit(
      edited({
        "providers.gcp-compute.node_types.e2-standard-4": { cpu: 4, memory: "16Gi" },
        "tenants.team-a.pools.az-cpu-nodes.limits.cpu": 50,
        "tenants.team-d": deployed.auto_nodes.tenants["team-a"],
      }),
    );
    const planned = await rig.plan();
    await rig.edit(edited({}));
    rig.env.TF_VAR_ms_azure_arm_client_secret = exported.TF_VAR_ms_azure_arm_client_secret;
    expect(realChanges(planned)).toEqual({
      "helm_release.provider_ms-azure_credentials": "update",
      "helm_release.provider_gcp-compute": "update",
      "helm_release.tenant_team-a": "update",
      "helm_release.tenant_team-d": "create",
    });
    expect(planned.output).not.toMatch(ANY_SECRET);
  });

  test("what a tenant's nodes and network are built on cannot change", async () => {
    const { error } = await plan({
      host: "other.example.com",
      "providers.ms-azure.location": "westus2",
      "tenants.team-a.pod_cidr": "10.70.0.0/16",
      "tenants.team-a.pools.more": { provider: "aws-ec2", quantity: 1 },
      "tenants.team-c.route": "vpn",
    });
    for (const message of [
      'platform host cannot change for the deployed tenant team-c: it was "vcluster.example.com" and is now "other.',
      'location of provider ms-azure cannot change for the deployed tenant team-b: it was "eastus" and is now "westus2"',
      'pod range cannot change for the deployed tenant team-a: it was "10.64.0.0/16" and is now "10.70.0.0/16"',
      'node-to-node VPN cannot change for the deployed tenant team-a: it was "off" and is now "on"',
      'route cannot change for the deployed tenant team-c: it was "load-balancer" and is now "vpn"',
    ]) {
      expect(error).toContain(message);
    }
  });

  const DROPPED = {
    "tenants.team-c": undefined,
    "providers.gcp-compute": undefined,
    "tenants.team-b.pools.base": undefined,
    "tenants.team-b.properties": undefined,
    "tenants.team-b.node_to_node_vpn": true,
  };

  test("no tenant, provider or tenant's network goes unless it is listed", async () => {
    expect(refusals(await plan(DROPPED))).toEqual([
      "providers_guard gcp-compute",
      "tenants_guard team-b:aws-ec2",
      "tenants_guard team-c",
      "tenants_guard team-c:gcp-compute",
    ]);
  });

  test("nor by switching activated off, or by dropping auto_nodes", async () => {
    expect(refusals(await plan({ activated: false }))).toContain("tenants_guard team-a");
    expect(refusals(await rig.planEdit({ auto_nodes: undefined }))).toEqual(["platform_guard vcluster-platform"]);
  });

  test("those that are listed go, the tenant before its provider and that before its Secret", async () => {
    const lists = { remove_tenants: ["team-c", "team-b:aws-ec2"], remove_providers: ["gcp-compute"] };
    await rig.edit(edited({ ...DROPPED, ...lists }));
    // Rotated in the same run, to spare an apply.
    rig.env.TF_VAR_ms_azure_arm_client_secret = "rig~azure-rotated";
    const { output } = await rig.apply();
    const events = [...output.matchAll(/^helm_release\.([\w-]+): (Destroying|Destruction complete)/gm)];
    expect(events.map(([, name]) => name)).toEqual(
      ["tenant_team-c", "provider_gcp-compute", "provider_gcp-compute_credentials"].flatMap((name) => [name, name]),
    );
    expect((await instances(rig)).map(({ metadata }: any) => metadata.name)).toEqual(["team-a", "team-b"]);
    expect(await secretsOf(rig, "ms-azure")).toMatchObject([{ ARM_CLIENT_SECRET: "rig~azure-rotated" }]);
  });
});
