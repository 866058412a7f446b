import { AWS, synth } from "../support/variables";
import { configDocuments } from "./rig";
import { describeWith } from "./rig/programs";
import { realGenconfig, standInGenconfig } from "./rig/talos/talhelper";

const AWKWARD = "$HOME ${a} $${b} $1 $_ $(c) %{d} {{ .e }} {{{ @f # $";
const SCRIPT = "# not a comment\n\techo $1\n---\n\n  last \n";
const VARIABLES = {
  ...AWS,
  talos_management: "manual",
  cluster_endpoint_host: "k8s.corp.net",
  pod_cidr: "10.200.0.0/16",
  service_cidr: "10.201.0.0/16",
  config_patches: [{ machine: { nodeAnnotations: { note: AWKWARD, script: SCRIPT } } }],
  worker_patches: [
    "# $UNSET\nmachine: {sysctls: {vm.swappiness: '1'}}\n---\napiVersion: v1alpha1\nkind: WatchdogTimerConfig\ndevice: /dev/watchdog0\n",
  ],
  nodes: { "cp-01": { role: "control-plane" }, "wn-01": { role: "worker", data_volume_size: 20 } },
  worker_pools: {
    gpu: {
      instance_types: ["g5.xlarge"],
      min_size: 0,
      max_size: 2,
      labels: { fast: "on", tier: "1" },
      talos_ami: "ami-0000aaaa",
      talos_extensions: ["siderolabs/nonfree-kmod-nvidia-production", "siderolabs/nvidia-container-toolkit-production"],
    },
  },
};

/** The output as Terraform would give it, with one address for every reference. */
const talconfig = (edit = {}): string =>
  synth({ ...VARIABLES, ...edit }).json.output.talconfig.value.replace(/\$\$\{|%%\{|\$\{[^}]*\}/g, (found: string) =>
    found.endsWith("}") ? "10.0.0.10" : found.slice(1),
  );

function scenarios(genconfig: typeof realGenconfig) {
  test("configs have the user's text as typed, the cluster's settings and each machine's own", async () => {
    const configs = await genconfig(talconfig());
    expect(Object.keys(configs)).toEqual(["cp-01", "wn-01", "gpu.pool"]);
    const [controlPlane, worker, pool] = Object.values(configs).map((config) => configDocuments(config));
    for (const [main, ...others] of [controlPlane!, worker!, pool!]) {
      expect(main!.machine.nodeAnnotations).toEqual({ note: AWKWARD, script: SCRIPT });
      expect(main!.machine.certSANs).toContain("k8s.corp.net");
      expect(main!.machine.install.image).toMatch(/^factory.talos.dev\/aws-installer\/\w{64}:v1\.12\.\d+$/);
      expect(main!.cluster.controlPlane.endpoint).toBe("https://k8s.corp.net:6443");
      expect(main!.cluster.network).toMatchObject({ podSubnets: ["10.200.0.0/16"], serviceSubnets: ["10.201.0.0/16"] });
      expect(others.find(({ kind }) => kind === "HostnameConfig")).not.toHaveProperty("hostname");
    }
    expect(controlPlane![0]!.cluster.apiServer.certSANs).toContain("k8s.corp.net");
    expect(worker!.map(({ kind }) => kind)).toEqual(
      expect.arrayContaining(["UserVolumeConfig", "WatchdogTimerConfig"]),
    );
    expect(pool![0]!.machine.nodeLabels).toMatchObject({ fast: "on", tier: "1" });
    expect(pool![0]!.machine.kernel.modules).toContainEqual({ name: "nvidia_uvm" });
    expect(pool![0]!.machine.install.image).not.toBe(worker![0]!.machine.install.image);
  });

  test.each<[string, string | RegExp, string, RegExp]>([
    ["a variable that is not set", "$$HOME", "$NOWHERE", /variable \$\{NOWHERE\} not set/],
    ["a template action", '{{ "{{" }} .e', "{{ .e", /template/],
    ["a key that Talos lacks", "sysctls", "sysctl", /sysctl/],
    ["no install disk", /^ +installDisk: .*\n/m, "", /installDisk/],
    ["an installer with a tag", /(talosImageURL: .*)/, "$1:v1", /talosImageURL/],
    ["an endpoint that is no URL", "https://k8s.corp.net:6443", "k8s corp", /endpoint/],
  ])("refuses %s", async (_, from, to, message) => {
    const text = talconfig();
    await expect(genconfig(text.replace(from, to))).rejects.toThrow(message);
  });
}

describe("the stand-in for talhelper", () => scenarios(standInGenconfig));

describeWith({ programs: ["talhelper"] }, "talhelper", () => {
  scenarios(realGenconfig);

  const withoutSecrets = (configs: Record<string, string>) =>
    Object.values(configs).map((config) =>
      configDocuments(
        config.replace(/^( +(crt|key|token|id|secret|secretboxEncryptionSecret)): \S{20,}$/gm, "$1: x"),
      ).sort((a, b) => (a.kind ?? "").localeCompare(b.kind ?? "")),
    );

  test.each([{}, { talos_version: "v1.13.9", kubernetes_version: "1.36.1", cni: "flannel", enable_kubespan: true }])(
    "makes the same configs as the stand-in, with %j",
    async (edit) => {
      const text = talconfig(edit);
      expect(withoutSecrets(await realGenconfig(text))).toEqual(withoutSecrets(await standInGenconfig(text)));
    },
  );
});
