import { S3 } from "@aws-sdk/client-s3";
import { HYBRID } from "../../support/hybrid";
import { checkNothingLeft, checkPlanIsEmpty, inventory, must, Rig, run, unprotectAndDestroy, until } from "../rig";
import { checkNodeConfigs, checkProxmoxIsEmpty } from "../rig/on-premises";
import { describeWith } from "../rig/programs";
import type { Values } from "../rig/stand-in/values";
import { getJson } from "../support/karpenter";
import { realChanges, review } from "../support/plans";
import {
  approves,
  download,
  objectsAt,
  PAUSE,
  restoredKeys,
  runBackup,
  unhealthyWorkloads,
} from "../support/workloads";

const AWKWARD = '{a,b}\\, "c" ${d} %{e} {{ f }} é\nsecond=line';

const MANIFEST = `
apiVersion: v1
kind: Namespace
metadata: { name: shop, labels: { team: shop } }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: closed }
spec: { podSelector: {}, policyTypes: [Ingress], ingress: [{}] }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: "notes.v1" }
data: { text: ${JSON.stringify(AWKWARD)}, "yes": "on", empty: "" }
`;

const FEATURES = {
  enable_storage: true,
  enable_metrics_server: true,
  load_balancer_addresses: ["192.168.30.100-192.168.30.110", "192.168.30.128/30"],
  manifests: { shop: { namespace: "shop", content: MANIFEST } },
  charts: {
    // Any real chart will do, as the test reads back its values.
    dns: {
      repository: "https://kubernetes-sigs.github.io/external-dns",
      chart: "external-dns",
      version: "1.21.1",
      namespace: "shop",
      pod_security: "restricted",
      secret_values: ["podAnnotations.hidden"],
      secrets: { "login.v1": ["pass-word"] },
    },
  },
};

describeWith(
  { programs: ["talos-backup", "kubelet-csr-approver"], charts: true },
  "workloads on Proxmox, with a pool in AWS",
  () => {
    let rig: Rig, before: string[], identity: string, deployed: string;
    const call = (method: string, path: string, body?: object) => rig.kubelets.api.call(method, path, body);

    beforeAll(async () => {
      identity = `${process.env.HOME}/age-key`;
      await must(run("age-keygen", ["-o", identity]));
      const age_recipient = (await must(run("age-keygen", ["-y", identity]))).stdout.trim();
      const { "cp-01": first, "wn-01": worker } = HYBRID.nodes;
      const variables = {
        ...HYBRID,
        ...FEATURES,
        nodes: {
          "cp-01": first,
          "wn-01": { ...worker, data_volume_size: 20 },
          "wn-02": { role: "worker", address: "192.168.30.35/24", vm_id: 635, data_volume_size: 0 },
        },
        worker_pools: { extra: { instance_types: ["m6i.large"], min_size: 1, max_size: 1 } },
        etcd_backup: { age_recipient, retention_days: 10 },
      };
      const env = { TF_VAR_chart_dns_podAnnotations_hidden: AWKWARD, TF_VAR_chart_dns_login_v1_pass_word: AWKWARD };
      rig = await Rig.start({ name: "site", variables: JSON.stringify(variables), env });
      before = await inventory(rig.aws);
      deployed = (await rig.apply()).output;
      await until("the pool's node", () => rig.kubelets.nodes.find(({ spec }) => spec.providerID));
    });
    afterAll(() => rig?.stop());

    test("every config is valid, every workload runs, and a second plan is empty", async () => {
      await checkNodeConfigs(rig);
      await until("every workload", async () => (await unhealthyWorkloads(rig)).length === 0, 60);
      await checkPlanIsEmpty(rig);
    });

    test("text and secrets arrive as they were given, and no secret is printed", async () => {
      const inShop = (path: string, api = "api/v1") => call("GET", `/${api}/namespaces/shop/${path}`);
      expect((await inShop("configmaps/notes.v1")).data).toEqual({ text: AWKWARD, yes: "on", empty: "" });
      expect((await inShop("networkpolicies/closed", "apis/networking.k8s.io/v1")).spec).toMatchObject({
        podSelector: {},
        ingress: [{}],
      });
      expect(Buffer.from((await inShop("secrets/login.v1")).data["pass-word"], "base64").toString()).toBe(AWKWARD);
      const { stdout } = await must(rig.helm(["get", "values", "dns", "--namespace=shop", "--output=json"]));
      expect(JSON.parse(stdout)).toEqual({ podAnnotations: { hidden: AWKWARD } });
      expect((await inShop("")).metadata.labels).toMatchObject({
        team: "shop",
        "pod-security.kubernetes.io/enforce": "restricted",
      });
      await expect(
        call("POST", "/api/v1/namespaces/shop/pods", { metadata: { name: "root" }, spec: { containers: [PAUSE] } }),
      ).rejects.toThrow("PodSecurity");

      Object.assign(rig.env, { TF_VAR_chart_dns_podAnnotations_hidden: "other-value" });
      const { output } = await rig.planEdit({ manifests: undefined });
      Object.assign(rig.env, { TF_VAR_chart_dns_podAnnotations_hidden: AWKWARD });
      expect(output).toContain("helm_release.own_chart_dns will be updated");
      expect(output.split("# helm_release.own_manifest_shop")[0]).not.toMatch(/second=line|other-value/);
      expect(deployed.match(/second=line/g)).toHaveLength(1);
    });

    test("each kind of storage keeps to its own nodes", async () => {
      const selected = async (name: string, storageClassName?: string) => {
        const path = "/api/v1/namespaces/default/persistentvolumeclaims";
        const spec = { storageClassName, accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
        await call("POST", path, { metadata: { name }, spec });
        const volumes = [{ name, persistentVolumeClaim: { claimName: name } }];
        await call("POST", "/api/v1/namespaces/default/pods", {
          metadata: { name },
          spec: { containers: [PAUSE], volumes },
        });
        return until(
          "the scheduler",
          async () =>
            (await call("GET", `${path}/${name}`)).metadata.annotations?.["volume.kubernetes.io/selected-node"],
          60,
        );
      };
      const inAws = rig.kubelets.nodes.find(({ spec }) => spec.providerID)!.metadata.name;
      expect([await selected("a"), await selected("b"), await selected("c", "gp3")]).toEqual(["wn-01", "wn-01", inAws]);
      const plugins = rig.kubelets.pods.filter(({ metadata }) => metadata.name.startsWith("ebs-csi-node"));
      expect(plugins.map(({ spec }: Values) => spec.nodeName)).toEqual([inAws]);
    });

    test("Cilium is told to announce the addresses from the site's nodes", async () => {
      expect((await getJson(rig, "configmap", "cilium-config")).data).toMatchObject({
        "enable-l2-announcements": "true",
        "k8s-client-qps": "50",
      });
      expect((await getJson(rig, "ciliumloadbalancerippools")).items[0].spec.blocks).toEqual([
        { start: "192.168.30.100", stop: "192.168.30.110" },
        { start: "192.168.30.128", stop: "192.168.30.131" },
      ]);
      const [{ key }] = (await getJson(rig, "ciliuml2announcementpolicies")).items[0].spec.nodeSelector
        .matchExpressions;
      expect(
        (await getJson(rig, "nodes", `--selector=!${key}`)).items.map(({ metadata }: Values) => metadata.name),
      ).toEqual(["cp-01", "wn-01", "wn-02"]);
    });

    test("the approver accepts the site's nodes and a public instance, and refuses the VIP", async () => {
      const name = "i-0123456789abcdef0.eu-west-1.compute.internal";
      const inAws = [`DNS:${name}`, "DNS:ec2-52-1-2-3.eu-west-1.compute.amazonaws.com", "IP:10.0.128.5", "IP:52.1.2.3"];
      expect(await approves(rig, name, inAws)).toBe(true);
      expect(await approves(rig, "wn-01", ["DNS:wn-01", "IP:192.168.30.34"])).toBe(true);
      expect(await approves(rig, "wn-01", ["DNS:wn-01", "IP:192.168.30.30"])).toBe(false);
      expect(await approves(rig, name, [`DNS:${name}`, "DNS:kubernetes"])).toBe(false);
    });

    test("a backup is encrypted to the recipient, and etcd restores from it", async () => {
      await runBackup(rig);
      const url = (await rig.outputs()).etcd_backup_url;
      const file = await download(rig, url, (await objectsAt(rig, url))[0]!);
      await expect(restoredKeys(file, "/registry/")).rejects.toThrow();
      await must(run("age", ["--decrypt", "--identity", identity, "--output", `${file}-plain`, file]));
      expect(await restoredKeys(`${file}-plain`, "/registry/configmaps/shop/")).toContain(
        "/registry/configmaps/shop/notes.v1",
      );
      expect(rig.aws.iam.allowed).toContain("edits-etcd-backup s3:PutObject");
      const shorter = review(await rig.planEdit({ etcd_backup: { retention_days: 3 } }));
      expect(shorter).toMatchObject({ exitCode: 2, markdown: expect.stringContaining("older than 3 days") });
    });

    test("backups move to another endpoint and the rest goes, with no node restarted and no backup or namespace lost", async () => {
      const url = (await rig.outputs()).etcd_backup_url;
      await new S3(rig.aws.config).createBucket({ Bucket: "elsewhere" });
      before.push("bucket elsewhere");
      Object.assign(rig.env, {
        TF_VAR_etcd_backup_access_key_id: "given",
        TF_VAR_etcd_backup_secret_access_key: "given",
      });
      // By name, so that the bucket has to go in the path.
      const endpoint = rig.aws.config.endpoint.replace("127.0.0.1", "localhost");
      const off = Object.fromEntries(Object.keys(FEATURES).map((name) => [name, undefined]));
      await rig.edit({ ...off, etcd_backup: { endpoint, bucket: "elsewhere", prefix: "a/b" } });
      expect(
        Object.keys(realChanges(await rig.plan())).filter(
          (address) => /proxmox|autoscaling_group/.test(address) && !/pool_extra/.test(address),
        ),
      ).toEqual([]);
      const bootIds = () =>
        ["31", "34", "35"]
          .map((host) => rig.talos.node(`192.168.30.${host}`))
          .map(({ bootId, staged }) => staged ?? bootId);
      const booted = bootIds();
      await rig.apply();
      expect(bootIds()).toEqual(booted);
      await runBackup(rig);
      expect([await objectsAt(rig, url), await objectsAt(rig, "s3://elsewhere/a/b/")]).toEqual([
        [expect.any(String)],
        [expect.any(String)],
      ]);
      expect((await call("GET", "/api/v1/namespaces/shop")).status.phase).toBe("Active");
    });

    test("a destroy leaves only the bucket of backups", async () => {
      await unprotectAndDestroy(rig);
      await checkProxmoxIsEmpty(rig);
      const volumes = (await inventory(rig.aws)).filter((item) => item.startsWith("volume "));
      // The volume of the claim above stays on purpose, if the real driver made one.
      expect(await checkNothingLeft(rig, [...before, ...volumes])).toEqual([expect.stringMatching(/^etcd-edits-/)]);
    });
  },
);
