import { writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { describeUpstream } from "../support/upstream";
import { must, Rig, run } from "./rig";
import { ageKubeconfig } from "./support/talos";

describe("isolation", () => {
  test("leaves only loopback, and no inherited account, cluster or proxy", async () => {
    expect(Object.keys(networkInterfaces())).toEqual(["lo"]);
    expect((await must(run("ip", ["route"]))).stdout).toBe("");
    expect(Object.keys(process.env).filter((name) => /AWS_(PROFILE|ACCESS|CA_)|KUBE|PROXY|^TF_/i.test(name))).toEqual(
      [],
    );
    expect(process.env.HOME).toBe(process.env.TMPDIR);
  });

  test("is a condition for starting anything", async () => {
    const replaced = jest.replaceProperty(process, "env", { ...process.env, RIG_ISOLATED: undefined });
    try {
      await expect(Rig.start({ name: "outside", stack: {} })).rejects.toThrow("only in its own network namespace");
      expect(() => run("true", [])).toThrow("only in its own network namespace");
    } finally {
      replaced.restore();
    }
  });
});

const node = { node: "127.0.0.11", client_configuration: "${talos_machine_secrets.this.client_configuration}" };
const credential = (name: string) =>
  `\${base64decode(talos_cluster_kubeconfig.this.kubernetes_client_configuration.${name})}`;

/** One control plane. Terraform variables let each test change it. */
const stack = {
  terraform: {
    required_providers: {
      talos: { source: "siderolabs/talos", version: "~> 0.10.1" },
      http: { source: "hashicorp/http" },
    },
  },
  variable: { contract: { default: "v1.12" }, patch: { default: "machine: {}" }, timeout: { default: "10m" } },
  data: {
    talos_machine_configuration: {
      this: {
        cluster_name: "self-test",
        cluster_endpoint: "https://127.0.0.11:6443",
        machine_type: "controlplane",
        machine_secrets: "${talos_machine_secrets.this.machine_secrets}",
        kubernetes_version: "1.34.1",
        config_patches: ["${var.patch}"],
      },
    },
    http: {
      version: {
        url: "${talos_cluster_kubeconfig.this.kubernetes_client_configuration.host}/version",
        ca_cert_pem: credential("ca_certificate"),
        client_cert_pem: credential("client_certificate"),
        client_key_pem: credential("client_key"),
        retry: { attempts: 8, min_delay_ms: 1000, max_delay_ms: 1000 },
      },
    },
  },
  resource: {
    talos_machine_secrets: { this: { talos_version: "${var.contract}" } },
    talos_machine_configuration_apply: {
      this: {
        ...node,
        apply_mode: "staged_if_needing_reboot",
        machine_configuration_input: "${data.talos_machine_configuration.this.machine_configuration}",
      },
    },
    talos_machine_bootstrap: {
      this: { ...node, timeouts: { create: "${var.timeout}" }, depends_on: ["talos_machine_configuration_apply.this"] },
    },
    talos_cluster_kubeconfig: { this: { ...node, depends_on: ["talos_machine_bootstrap.this"] } },
  },
  output: { version: { value: "${jsondecode(data.http.version.response_body).gitVersion}" } },
};

describeUpstream("the talos provider, real or stand-in", () => {
  let rig: Rig;
  beforeAll(async () => {
    rig = await Rig.start({ name: "self-test", stack });
    // The stack has one resource for the first config and for changes, which needs Talos 1.13's answer to a dry run.
    await rig.talos.power([{ id: "only", address: node.node, version: "v1.13.0", mode: "cloud" }]);
    await rig.apply();
  });
  afterAll(() => rig?.stop());

  test("records the calls and leads to a real API server", async () => {
    expect(rig.talos.calls.map(({ call }) => call)).toEqual(["apply", "bootstrap", "kubeconfig"]);
    expect(await rig.outputs()).toEqual({ version: "v1.34.1" });
    expect((await rig.kubectl(["get", "namespaces"])).stdout).toContain("kube-system");
    expect((await rig.terraform(["plan", "-detailed-exitcode"])).code).toBe(0);
  });

  test("stages only a change that needs a reboot", async () => {
    await rig.apply(["-var", "patch=machine: {nodeLabels: {a: b}}"]);
    expect(rig.talos.calls.at(-1)).toMatchObject({ mode: "auto", rebooted: false });
    await rig.apply(["-var", "patch=machine: {env: {A: b}}"]);
    expect(rig.talos.calls.at(-1)).toMatchObject({ mode: "staged", rebooted: false });
    await rig.apply();
  });

  test("plans an invalid machine config, which the node then refuses", async () => {
    const invalid = ["-var", "patch=cluster: {network: {dnsDomain: not a domain}}"];
    expect((await rig.plan(invalid)).error).toBeUndefined();
    await expect(rig.apply(invalid)).rejects.toThrow(/InvalidArgument.*is\s+not\s+a\s+valid\s+DNS\s+name/s);
    await rig.apply();
  });

  test("replaces the secrets when their version is lowered", async () => {
    const plan = (contract: string) => rig.plan(["-target=talos_machine_secrets.this", `-var=contract=${contract}`]);
    expect((await plan("v1.11")).changes).toEqual({ "talos_machine_secrets.this": "replace" });
    expect((await plan("v1.13")).changes).toEqual({ "talos_machine_secrets.this": "update" });
  });

  test("renews a kubeconfig that is due", async () => {
    await ageKubeconfig(rig);
    expect((await rig.plan()).changes).toEqual({ "talos_cluster_kubeconfig.this": "update" });
    await rig.apply();
    expect(rig.talos.calls.at(-1)?.call).toBe("kubeconfig");
  });

  test("meets an outage and an upgrade", async () => {
    await rig.kubernetes.down();
    expect((await rig.plan()).error).toContain("connection refused");
    await rig.kubernetes.up();
    rig.kubernetes.version = "v1.35.0";
    expect((await rig.plan()).json.output_changes.version.after).toBe("v1.35.0");
  });

  test("tells what depends on what", async () => {
    const graph = await rig.graph();
    expect(graph.dependsOn("data.http.version", "talos_machine_bootstrap.this")).toBe(true);
    expect(graph.dependsOn("talos_machine_bootstrap.this", "data.http.version")).toBe(false);
  });

  test("refuses a second bootstrap", async () => {
    await expect(rig.apply(["-replace=talos_machine_bootstrap.this", "-var=timeout=5s"])).rejects.toThrow(
      "AlreadyExists",
    );
  });
});

describeUpstream("the talos provider's schema", () => {
  const secretsOnly = (version: string, secrets: object) => ({
    terraform: { required_providers: { talos: { source: "siderolabs/talos", version } } },
    resource: { talos_machine_secrets: { this: secrets } },
  });
  let rig: Rig;
  afterEach(() => rig?.stop());

  test.each(["terraform", "tofu"] as const)("makes %s refuse a misspelt argument", async (engine) => {
    rig = await Rig.start({ name: "misspelt", engine, stack: secretsOnly("~> 0.10.1", { talos_verison: "v1.12" }) });
    expect((await rig.plan()).error).toMatch(/talos_verison.*Did you mean "talos_version"/);
  });

  test("lets OpenTofu import secrets", async () => {
    rig = await Rig.start({
      name: "import",
      engine: "tofu",
      stack: secretsOnly("~> 0.11.0", { talos_version: "v1.13" }),
    });
    const file = join(rig.project.dir, "secrets.yaml");
    writeFileSync(file, (await must(run("talosctl", ["gen", "secrets", "-o", "-"]))).stdout);
    await must(rig.tofu(["import", "talos_machine_secrets.this", file]));
    const [{ change }] = (await rig.plan()).json.resource_changes;
    expect(change).toMatchObject({ actions: ["update"], before: { talos_version: "v1.3" } });
  });
});
