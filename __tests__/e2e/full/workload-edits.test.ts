import { S3 } from "@aws-sdk/client-s3";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeUpstream } from "../../support/upstream";
import { checkPlanIsEmpty, configDocuments, must, Rig, run } from "../rig";
import { mayAssume } from "../rig/aws/iam/web-identity";
import { tokenOf } from "../rig/controllers/container";
import { failure } from "../rig/talos/protocol";
import { SMALL_TALOS } from "../support/clusters";
import { getJson } from "../support/karpenter";
import { startOidcProvider } from "../support/oidc";
import { realChanges, review } from "../support/plans";
import { fixedNodes } from "../support/talos-aws";
import { accepts, issuerOf, objectsAt, SERVICE_ACCOUNTS } from "../support/workloads";

describeUpstream("features come and go on a running Talos 1.13 cluster", () => {
  let rig: Rig, provider: Awaited<ReturnType<typeof startOidcProvider>>, features: Record<string, unknown>;
  let instances: unknown, bootIds: string[];
  const tokens: string[] = [];
  const newToken = () => tokenOf(rig.kubelets.api, "default", "default");
  const ids = async () => Object.values(await fixedNodes(rig)).map(({ InstanceId }) => InstanceId);
  const budgets = async () => (await getJson(rig, "nodepool", "general")).spec.disruption.budgets;
  const issuersAt = (config: string) =>
    configDocuments(config)[0]!.cluster.apiServer.extraArgs["service-account-issuer"];

  /** Applies an edit, and checks that it cost no node and no token. */
  async function deploy(edit: Record<string, unknown>) {
    await rig.edit(edit);
    await rig.apply();
    await rig.talos.settled();
    expect([await ids(), rig.talos.controlPlanes.map(({ bootId, staged }) => staged ?? bootId)]).toEqual([
      instances,
      bootIds,
    ]);
    tokens.push(await newToken());
    for (const token of tokens) expect([issuerOf(token), await accepts(rig, token)]).toEqual([issuerOf(token), true]);
  }

  beforeAll(async () => {
    provider = await startOidcProvider();
    features = {
      service_accounts: SERVICE_ACCOUNTS,
      enable_storage: true,
      enable_metrics_server: true,
      enable_ecr: true,
      etcd_backup: {},
      oidc: { issuer_url: provider.url, client_id: "kubernetes", admin_groups: ["platform"] },
    };
    const pools = {
      autoscaler: "karpenter",
      worker_pools: { general: { instance_categories: ["m"], limits: { cpu: 8 } } },
    };
    const variables = { ...SMALL_TALOS, talos_version: "v1.13.9", control_plane_count: 3, ...pools };
    rig = await Rig.start({ name: "edits", variables: JSON.stringify(variables) });
    await rig.apply();
    [instances, bootIds] = [await ids(), rig.talos.controlPlanes.map(({ bootId }) => bootId)];
    tokens.push(await newToken());
  });
  afterAll(async () => {
    provider?.stop();
    await rig?.stop();
  });

  test("a deploy that stops at the second control plane leaves none signing as the new issuer", async () => {
    const { markdown, exitCode } = review(await rig.planEdit(features));
    expect([markdown, exitCode]).toEqual([markdown, 0]);
    const second = (await fixedNodes(rig))["cp-02"]!.PrivateIpAddress;
    rig.talos.shims.push(({ method, node }, next) =>
      method === "ApplyConfiguration" && node.address === second
        ? Promise.reject(failure("INVALID_ARGUMENT", "refused"))
        : next(),
    );
    await rig.edit(features);
    await expect(rig.apply()).rejects.toThrow("refused");
    rig.talos.shims.pop();
    await rig.talos.settled();
    const endpoint = issuerOf(tokens[0]!);
    const lists = rig.talos.controlPlanes.map(({ running }) => issuersAt(running!.text)).filter(Boolean);
    expect(lists).toEqual([[endpoint, expect.stringContaining("cloudfront")]]);
    expect(issuerOf(await newToken())).toBe(endpoint);
  });

  test("the next deploy turns everything on, and every control plane accepts the issuer before any signs as it", async () => {
    await deploy({});
    const { issuer_url: url, service_account_role_arns: roles } = await rig.outputs();
    const signers = rig.talos.calls.flatMap(({ config }) => (config && issuersAt(config) ? issuersAt(config)[0] : []));
    expect(signers).toEqual([...Array(3).fill(issuerOf(tokens[0]!)), ...Array(3).fill(url)]);
    expect(issuerOf(tokens.at(-1)!)).toBe(url);
    expect(
      await mayAssume(rig.aws, await tokenOf(rig.kubelets.api, "shop", "api", "sts.amazonaws.com"), roles["shop/api"]),
    ).toBe(true);
    expect((await getJson(rig, "ec2nodeclass", "general")).spec.userData).toContain("rotate-server-certificates");
    expect(await budgets()).toContainEqual({ nodes: "0", reasons: ["Drifted"] });
    await checkPlanIsEmpty(rig);
  });

  test("a token from the provider gets its group's permissions and no more", async () => {
    const file = join(rig.project.dir, "oidc-kubeconfig");
    const { stdout: kubeconfig } = await must(rig.terraform(["output", "-raw", "oidc_kubeconfig"]));
    expect(JSON.parse((await must(rig.terraform(["output", "-json"]))).stdout).oidc_kubeconfig.sensitive).toBe(false);
    expect(kubeconfig).not.toMatch(/client-key|client-certificate|"token"|secret/);
    writeFileSync(file, kubeconfig);
    const can = async (claims: object) => {
      const token = provider.token({ aud: "kubernetes", email: "ada@corp.net", email_verified: true, ...claims });
      return (
        await run("kubectl", ["--kubeconfig", file, "--token", token, "auth", "can-i", "delete", "secrets"])
      ).output.trim();
    };
    expect(await can({ groups: ["platform"] })).toBe("yes");
    expect(await can({ groups: ["developers", "system:masters", "oidc:platform"] })).toBe("no");
    expect(await can({ groups: ["platform"], aud: "another-client" })).toContain("Unauthorized");
  });

  test("dropping all that needs the issuer fails the plan, unless it is kept or its removal is named", async () => {
    const off = Object.fromEntries(Object.keys(features).map((name) => [name, undefined]));
    expect((await rig.planEdit(off)).error).toContain("set enable_issuer = true");
    const kept = await rig.planEdit({ ...off, enable_issuer: true });
    expect(Object.keys(realChanges(kept)).filter((address) => /issuer|aws_instance/.test(address))).toEqual([]);
    const { markdown } = review(await rig.planEdit({ ...off, enable_issuer: false }));
    expect(markdown).toContain("The bucket stays with its backups");
    expect(markdown).toMatch(/### Outage[^#]*issuer of service account tokens/);
    expect(markdown).not.toMatch(/### (Lost|Not understood)/);

    const url = (await rig.outputs()).etcd_backup_url;
    await new S3(rig.aws.config).putObject({
      Bucket: new URL(url).hostname,
      Key: "small/old.snap",
      Body: "snapshot",
    });
    await deploy({ ...off, enable_issuer: false });
    expect(await objectsAt(rig, url)).toEqual(["small/old.snap"]);
    await rig.edit({ enable_issuer: undefined });
    await checkPlanIsEmpty(rig);
  });

  test("a second issuer and a second bucket come beside the first, and another edit lets Karpenter replace nodes again", async () => {
    await deploy({
      etcd_backup: {},
      worker_pools: { general: { instance_categories: ["m"], limits: { cpu: 8 }, labels: { a: "b" } } },
    });
    expect(new Set(tokens.map(issuerOf)).size).toBe(3);
    expect(
      (await new S3(rig.aws.config).listBuckets({})).Buckets!.filter(({ Name }) => Name!.startsWith("etcd-")),
    ).toHaveLength(2);
    expect(await budgets()).toEqual([{ nodes: "10%" }]);
  });
});
