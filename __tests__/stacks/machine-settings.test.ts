/** The settings of single nodes and pools, and what follows from patches and from charts' values. */
import { parse } from "yaml";
import { neededImages } from "../../lib/cli/image/needs";
import { defineEnvironment } from "../../lib/environments/define";
import { ipxeScript } from "../../lib/modules/metal/network-boot";
import { schematicId, schematicYaml } from "../../lib/modules/talos/schematic";
import { BURST, POOL } from "../support/hybrid";
import { configOf, wantedConfig } from "../support/machines";
import { METAL, PROXMOX, withNode } from "../support/on-premises";
import { AWS, errors, shipped, synth, warnings } from "../support/variables";

const NODES = {
  ...AWS,
  nodes: {
    "cp-01": { role: "control-plane" },
    "cp-02": { role: "control-plane" },
    "cp-03": { role: "control-plane" },
    "wn-01": { role: "worker" },
  },
};
const withPool = (pool: object, more = {}) => ({
  ...AWS,
  worker_count: 0,
  worker_pools: { a: { ...POOL, ...pool } },
  ...more,
});
const sysctl = (value: string) => ({ machine: { sysctls: { "vm.nr_hugepages": value } } });

describe.each([
  ["AWS", NODES],
  ["Proxmox", PROXMOX],
  ["metal", METAL],
])("a node on %s", (_, base: any) => {
  const settings = {
    labels: { "topology.kubernetes.io/zone": "a" },
    taints: ["db=x:NoSchedule"],
    patches: [sysctl("2")],
  };

  test("as a worker registers with its taints, and its patches have the last word", () => {
    const variables = { ...withNode(base, "wn-01", settings), worker_patches: [sysctl("1")] };
    expect(configOf(variables, "wn-01").machine).toMatchObject({
      nodeLabels: settings.labels,
      kubelet: { extraConfig: { registerWithTaints: [{ key: "db", value: "x", effect: "NoSchedule" }] } },
      sysctls: { "vm.nr_hugepages": "2" },
    });
    expect(configOf(variables, "cp-01").machine.sysctls).toBeUndefined();
    const { for_each, config_patches } = synth(variables).at("data.talos_machine_configuration.talos_node");
    expect(config_patches).toMatch(/each\.value\.patches, .*user_patches\[each\.value\.role], each\.value\.last, /);
    expect(for_each["wn-01"].last.map((patch: string) => parse(patch))).toEqual([sysctl("2")]);
    expect(wantedConfig(variables, "wn-01").patches).toEqual(expect.arrayContaining(for_each["wn-01"].patches));
  });

  test("as a control plane has Talos keep its taints, and may have any label", () => {
    const labels = { "node-role.kubernetes.io/edge": "" };
    const { machine } = configOf(withNode(base, "cp-01", { ...settings, labels }), "cp-01");
    expect(machine).toMatchObject({ nodeLabels: labels, nodeTaints: { db: "x:NoSchedule" } });
    expect(errors(withNode(base, "wn-01", { labels }))).toEqual([
      expect.stringContaining("a worker may not give itself"),
    ]);
  });
});

test("taints on every control plane get a warning, as the add-ons run there", () => {
  const tainted = ["cp-01", "cp-02", "cp-03"].reduce(
    (v, name) => withNode(v, name, { taints: ["a:NoSchedule"] }),
    PROXMOX,
  );
  expect(warnings(tainted)).toEqual([expect.stringContaining("the add-ons run there")]);
});

test("talhelper gets a node's and a pool's own settings, and Omni those that a role's nodes share", () => {
  const own = { labels: { team: "data" }, patches: [sysctl("7")] };
  const variables = { ...withNode(NODES, "wn-01", own), worker_pools: { a: { ...POOL, patches: [sysctl("8")] } } };
  const { nodes } = parse(synth({ ...variables, talos_management: "manual" }).json.output.talconfig.value);
  const patchesOf = (hostname: string) =>
    nodes.find((node: any) => node.hostname === hostname).patches.map((patch: string) => parse(patch));
  expect(patchesOf("wn-01")).toEqual(expect.arrayContaining([{ machine: { nodeLabels: own.labels } }, sysctl("7")]));
  expect(patchesOf("a.pool").at(-1)).toEqual(sysctl("8"));

  const omni = {
    ...variables,
    talos_management: "omni",
    omni_endpoint: "https://omni.corp.net",
    allowed_admin_cidrs: [],
  };
  expect(errors(omni)).toEqual([]);
  expect(errors(withNode(omni, "cp-02", own))).toEqual(
    ["labels", "patches"].map((setting) =>
      expect.stringMatching(`^nodes.cp-02.${setting}: in Omni a role's nodes share`),
    ),
  );
});

test("a VM's MAC address reaches the VM and its link, and cannot change or repeat", () => {
  const variables = withNode(PROXMOX, "wn-01", { mac_address: "BC-24-11-00-00-01" });
  const stack = synth(variables);
  expect(stack.at("proxmox_virtual_environment_vm.vms_node").for_each["wn-01"].mac_address).toBe("bc:24:11:00:00:01");
  expect(configOf(variables, "wn-01")["LinkAliasConfig net0"].selector.match).toContain("bc:24:11:00:00:01");
  expect(JSON.stringify(stack.at("terraform_data.vms_checks"))).toContain("its MAC address is");
  expect(errors(withNode(PROXMOX, "cp-01", { mac_address: "02:54:c0:a8:1e:22" }))).toEqual([
    expect.stringMatching(/^nodes.cp-01.mac_address.*also the MAC address of wn-01/),
  ]);
});

describe("what a user's patch and ours both need", () => {
  test("admission plugins are joined, unless the user turns ours off", () => {
    const flags = (extraArgs: object) =>
      configOf({ ...AWS, control_plane_patches: [{ cluster: { apiServer: { extraArgs } } }] }, "cp-01").cluster
        .apiServer.extraArgs;
    expect(flags({ "enable-admission-plugins": "AlwaysPullImages" })).toEqual({
      "enable-admission-plugins": "AlwaysPullImages,ExtendedResourceToleration",
    });
    const off = {
      "enable-admission-plugins": "AlwaysPullImages",
      "disable-admission-plugins": "ExtendedResourceToleration",
    };
    expect(flags(off)).toEqual(off);
  });

  test("an exemption is listed once, and Talos's other defaults stay", () => {
    const plugin = { name: "PodSecurity", configuration: { exemptions: { namespaces: ["kube-system", "storage"] } } };
    const { cluster } = configOf(
      { ...AWS, config_patches: [{ cluster: { apiServer: { admissionControl: [plugin] } } }] },
      "cp-01",
    );
    expect(cluster.apiServer.admissionControl).toMatchObject([
      { configuration: { defaults: { enforce: "baseline" }, exemptions: { namespaces: ["kube-system", "storage"] } } },
    ]);
  });

  const TABLE = '[plugins."io.containerd.cri.v1.runtime".containerd]';
  const NVIDIA = 'default_runtime_name = "nvidia"';
  test.each([
    ["[metrics]\na = 1\n", `[metrics]\na = 1\n\n${TABLE}\n${NVIDIA}\n`],
    [`${TABLE}\na = 1\n`, `${TABLE}\n${NVIDIA}\na = 1\n`],
    [`${TABLE}\ndefault_runtime_name = "runc"\n`, `${TABLE}\ndefault_runtime_name = "runc"\n`],
  ])("containerd's customization %j is one file on a GPU node", (content, joined) => {
    const talos_extensions = [
      "siderolabs/nvidia-open-gpu-kernel-modules-lts",
      "siderolabs/nvidia-container-toolkit-lts",
    ];
    const file = { op: "create", path: "/etc/cri/conf.d/20-customization.part", content };
    const variables = withPool(
      { instance_types: ["g4dn.xlarge"], talos_extensions },
      { config_patches: [{ machine: { files: [file] } }] },
    );
    expect(configOf(variables, "pool a").machine.files).toEqual([{ ...file, content: joined }]);
    expect(synth(variables).json.locals.talos_pool_a_last).toHaveLength(3);
  });
});

describe("kernel arguments", () => {
  const kernel_args = ["-console", "console=ttyS0,115200", "ip=::::"];
  const id = schematicId({ kernelArgs: kernel_args });

  test("are in the schematic as the Image Factory writes it, in their order", () => {
    // The Image Factory's own code gives this id.
    expect(id).toBe("a157f0f3167acc1ac5134825f0669e4cd1a35e9bca5b5616ebb5e975009e5c6c");
    expect(schematicYaml({ kernelArgs: kernel_args })).toBe(
      "customization:\n    extraKernelArgs:\n        - -console\n        - console=ttyS0,115200\n        - 'ip=::::'\n",
    );
  });

  test.each([
    ["AWS", AWS],
    ["Proxmox", PROXMOX],
    ["metal", METAL],
  ])("on %s select the installer, whose schematic is posted", (_, base) => {
    expect(configOf({ ...base, kernel_args }, "cp-01").machine.install.image).toContain(`/${id}:`);
    expect(
      parse(synth({ ...base, kernel_args }).only("talos_image_factory_schematic").schematic).customization
        .extraKernelArgs,
    ).toEqual(kernel_args);
  });

  test("select the image that machines boot, which on AWS is imported", () => {
    expect(synth({ ...PROXMOX, kernel_args }).only("proxmox_download_file").url).toContain(id);
    expect(synth({ ...AWS, kernel_args }).only("data.aws_ami_ids").filter[0].values[0]).toContain(id);
    const { spec } = defineEnvironment("test", withPool({ kernel_args: [] }, { kernel_args }));
    expect(neededImages(spec, "1.12.11").map(({ users, kernelArgs }) => [users.at(-1), kernelArgs])).toEqual([
      ["cp-03", kernel_args],
      ["a", []],
    ]);
  });

  test("of a site stay off its pools in AWS", () => {
    const [plain, tuned] = [{}, { kernel_args }].map((more) =>
      configOf({ ...PROXMOX, ...BURST, ...more }, "pool extra"),
    );
    expect(tuned.machine.install.image).toBe(plain.machine.install.image);
  });

  test.each(["a b", 'a="b"', "a=${mac}", "a;b", "", "on"])("%j is refused", (argument) => {
    expect(errors({ ...METAL, kernel_args: [argument] })).toEqual([expect.stringContaining("not one kernel argument")]);
  });
});

describe("Cilium's values", () => {
  const withValues = (values: object, base: object = AWS) => ({ ...base, addons: { cilium: { values } } });
  const rules = (variables: object) =>
    synth(variables)
      .all("aws_vpc_security_group_ingress_rule")
      .map((rule) => `${rule.description.replace(/.* from /, "")} ${rule.ip_protocol} ${rule.from_port ?? ""}`.trim());

  test.each<[object, string[]]>([
    [{ tunnelProtocol: "geneve" }, ["worker udp 6081"]],
    [{ tunnelProtocol: "geneve", tunnelPort: 8473 }, ["worker udp 8473"]],
    [{ tunnelPort: 8472, prometheus: { port: 9962 } }, []],
    [{ encryption: { enabled: true, type: "wireguard" } }, ["worker udp 51871"]],
    [{ encryption: { enabled: true } }, ["worker 50"]],
    [{ encryption: { type: "wireguard" } }, []],
    [{ hubble: { listenAddress: ":4250" } }, ["worker tcp 4250"]],
  ])("%j open %j to the control planes", (values, opened) => {
    const before = rules(AWS);
    expect(rules(withValues(values)).filter((rule) => !before.includes(rule))).toEqual(opened);
  });

  test.each<[object, boolean]>([
    [{ masquerade: true }, false],
    [{ masquerade: true, hostLegacyRouting: true }, true],
    [{ masquerade: false }, true],
  ])("bpf = %j makes Talos's DNS forwarding %s", (bpf, forwards) => {
    for (const base of [AWS, PROXMOX]) {
      expect(configOf(withValues({ bpf }, base), "wn-01").machine.features.hostDNS.forwardKubeDNSToHost).toBe(forwards);
      expect(synth(withValues({ bpf }, base)).text.includes("forwardKubeDNSToHost: false")).toBe(!forwards);
    }
  });

  test("eBPF masquerading leaves an older cluster's Karpenter nodes as they are", () => {
    const stack = synth(withValues({ bpf: { masquerade: true } }, withPool({}, { autoscaler: "karpenter" })));
    expect(stack.at("data.talos_machine_configuration.talos_pool_a").config_patches).toMatch(
      />= 2\) \? \[] : \[.*forwardKubeDNSToHost: true/,
    );
  });

  test("native routing in a VPC gets a warning", () => {
    expect(warnings(withValues({ routingMode: "native" }))).toEqual([expect.stringContaining("a VPC drops")]);
    expect(warnings(withValues({ routingMode: "native" }, PROXMOX))).toEqual([]);
  });
});

const objectsOf = (variables: object) => synth(variables).json.locals.node_pool_a_objects;
const requirement = (variables: object, key: string) =>
  objectsOf(variables).pool.spec.template.spec.requirements.find(
    (each: any) => each.key.endsWith(key) && each.operator === "In",
  )?.values;
const onEks = async (pool: object, more = {}) => ({
  ...(await shipped("eks")),
  worker_pools: { a: { limits: { cpu: 16 }, ...pool } },
  ...more,
});

describe("the pods that a node holds", () => {
  const PREFIXES = { eks_addons: { "vpc-cni": { values: { env: { ENABLE_PREFIX_DELEGATION: "true" } } } } };
  const patched = { worker_patches: ["machine: {kubelet: {extraConfig: {maxPods: 200}}}"] };

  test("max_pods reaches the kubelet and both autoscalers on Talos", () => {
    expect(configOf(withPool({ max_pods: 60 }), "pool a").machine.kubelet.extraConfig.maxPods).toBe(60);
    expect(objectsOf(withPool({ max_pods: 60 }, { autoscaler: "karpenter" })).class.spec.kubelet.maxPods).toBe(60);
    for (const [variables, value] of [
      [withPool({ max_pods: 60 }), "60"],
      [withPool({}, patched), "200"],
    ] as const) {
      expect(synth(variables).only("aws_autoscaling_group").tag).toContainEqual(
        expect.objectContaining({ key: expect.stringMatching(/resources\/pods$/), value }),
      );
    }
  });

  test("Karpenter follows a patch or prefix delegation, except in an older cluster, whose nodes it would replace", async () => {
    expect(objectsOf(withPool({}, { autoscaler: "karpenter", ...patched })).class.spec.kubelet.maxPods).toMatch(
      />= 2\) \? 200 : 110}$/,
    );
    expect(objectsOf(await onEks({ instance_categories: ["m"] }, PREFIXES)).class.spec.kubelet).toMatch(
      />= 2\) \? {"maxPods" = 110} : null}$/,
    );
    expect(objectsOf(await onEks({ instance_categories: ["m"], max_pods: 200 }, PREFIXES)).class.spec.kubelet).toEqual({
      maxPods: 200,
    });
    expect(objectsOf(await onEks({ instance_categories: ["m"] })).class.spec.kubelet).toBeUndefined();
  });

  test("a managed group passes max_pods to its kubelets", async () => {
    const variables = {
      ...(await shipped("eks")),
      autoscaler: "cluster-autoscaler",
      worker_pools: { a: { ...POOL, max_pods: 90 } },
    };
    expect(atob(synth(variables).at("aws_launch_template.pool_a_template").user_data)).toContain("- --max-pods=90");
    expect(warnings(variables)).toContainEqual(expect.stringContaining("ENABLE_PREFIX_DELEGATION"));
  });

  test("Karpenter is told of the interface that custom networking takes", async () => {
    const eks_addons = { "vpc-cni": { values: { env: { AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: "true" } } } };
    expect(
      synth(await onEks({ instance_categories: ["m"] }, { eks_addons })).values("karpenter").settings.reservedENIs,
    ).toBe("1");
  });
});

describe("Karpenter's choice of instances", () => {
  const WIDE = {
    instance_families: ["t3", "t4g"],
    instance_cpus: [8, 2, 16],
    architecture: ["arm64", "amd64"],
    capacity_types: ["spot", "on-demand"],
  };

  test("becomes the pool's requirements", async () => {
    const variables = await onEks(WIDE);
    expect(
      ["instance-family", "instance-cpu", "arch", "capacity-type"].map((key) => requirement(variables, key)),
    ).toEqual([
      ["t3", "t4g"],
      ["2", "8", "16"],
      ["amd64", "arm64"],
      ["on-demand", "spot"],
    ]);
    expect(objectsOf(variables).pool.spec.template.metadata.labels).not.toHaveProperty(["cdktf-clusters/spot"]);
  });

  test("spellings that mean the same give the same pool", async () => {
    const same = [
      { instance_families: ["m7g"], spot: true },
      { instance_families: ["m7g"], capacity_types: ["spot"], architecture: ["arm64"] },
    ];
    const [one, other] = await Promise.all(same.map(async (pool) => objectsOf(await onEks(pool))));
    expect(one).toEqual(other);
    expect(requirement(await onEks(same[0]!), "arch")).toEqual(["arm64"]);
  });

  test("on Talos, a pool of both architectures has an image of each", () => {
    const variables = {
      ...AWS,
      worker_count: 0,
      autoscaler: "karpenter",
      worker_pools: { a: { ...WIDE, limits: { cpu: 16 } } },
    };
    expect(objectsOf(variables).class.spec.amiSelectorTerms).toEqual([
      { id: expect.stringContaining("amd64") },
      { id: expect.stringContaining("arm64") },
    ]);
    expect(
      errors({
        ...variables,
        worker_pools: { a: { ...variables.worker_pools.a, talos_ami: "ami-0a1b2c3d4e5f60718" } },
      }),
    ).toEqual([expect.stringContaining("cannot boot both architectures")]);
  });

  test.each<[object, string]>([
    [{ instance_families: ["m7g.large"] }, "not a family"],
    [{ instance_families: ["m7g"], architecture: "amd64" }, "m7g is arm64"],
    [{ instance_families: ["m7g", "m7i"], architecture: "amd64" }, "m7g is not amd64"],
    [{ instance_families: ["m7i"], instance_categories: ["m"] }, "keep one of the two"],
    [{ instance_families: ["m7i", "g5"] }, "g5 has an NVIDIA GPU"],
    [{ instance_types: ["m7i.large"], instance_cpus: [2] }, "not to types"],
    [{ instance_categories: ["m"], instance_cpus: [0.5] }, "whole number"],
    [{ instance_categories: ["m"], spot: true, capacity_types: ["on-demand", "spot"] }, "keep one of the two"],
  ])("%j is refused", async (pool, message) => {
    expect(errors(await onEks(pool))).toEqual([expect.stringContaining(message)]);
  });

  test("Cluster Autoscaler takes one architecture", () => {
    expect(errors(withPool({ architecture: ["amd64", "arm64"] }))).toEqual([
      expect.stringContaining("Cluster Autoscaler cannot honour"),
    ]);
  });
});

test("an Identity Center role needs its path", async () => {
  const arn = (path: string) => ({
    admin_role_arns: [`arn:aws:iam::111122223333:role/${path}AWSReservedSSO_Admin_0123456789abcdef`],
  });
  const eks = await shipped("eks");
  expect(errors({ ...eks, ...arn("") })).toEqual([expect.stringContaining("role/aws-reserved/sso.amazonaws.com/")]);
  expect(errors({ ...eks, ...arn("aws-reserved/sso.amazonaws.com/eu-west-1/") })).toEqual([]);
});

test("the iPXE script applies the kernel arguments, as a kernel from the network gets none from its image", () => {
  const words = ipxeScript({ talosVersion: "1.12.11", kernelArgs: ["-console", "console=ttyS0", "-selinux=0"] }).split(
    /\s/,
  );
  expect(words.filter((word) => /^-|^(console|selinux)=/.test(word))).toEqual(["selinux=1", "console=ttyS0"]);
});
