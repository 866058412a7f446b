/** The settings of single nodes and pools, and the patches that are joined with ours, on deployed clusters. */
import { EC2 } from "@aws-sdk/client-ec2";
import { PROXMOX, vm } from "../../support/on-premises";
import { describeUpstream } from "../../support/upstream";
import { shipped } from "../../support/variables";
import { checkPlanIsEmpty, must, Rig } from "../rig";
import { checkNodeConfigs, proxmoxOf } from "../rig/on-premises";
import { getJson } from "../support/karpenter";
import { readConfig } from "../support/on-premises";
import { realChanges } from "../support/plans";

function deployed(name: string, variables: () => Promise<object>) {
  let rig: Rig;
  beforeAll(async () => {
    rig = await Rig.start({ name, variables: JSON.stringify(await variables()) });
    await rig.apply();
  });
  afterAll(() => rig?.stop());
  return () => rig;
}

describeUpstream("on Proxmox", () => {
  const worker = {
    ...vm(34),
    mac_address: "BC:24:11:00:00:01",
    labels: { workload: "database" },
    taints: ["workload=database:NoSchedule"],
    patches: [{ machine: { sysctls: { "vm.nr_hugepages": "512" } } }],
  };
  const plugin = { name: "PodSecurity", configuration: { exemptions: { namespaces: ["kube-system", "storage"] } } };
  const apiServer = { admissionControl: [plugin], extraArgs: { "enable-admission-plugins": "AlwaysPullImages" } };
  const encryption = { provider: "luks2", keys: [{ slot: 0, nodeID: {} }] };
  const rig = deployed("site", async () => ({
    ...PROXMOX,
    backend: undefined,
    nodes: { "cp-01": vm(31), "wn-01": worker },
    kernel_args: ["-console", "console=ttyS0,115200", "ip=::::"],
    control_plane_patches: [{ cluster: { apiServer } }],
    worker_patches: [{ apiVersion: "v1alpha1", kind: "UserVolumeConfig", name: "data", encryption }],
    addons: { cilium: { values: "bpf:\n  masquerade: true\n" } },
  }));

  test("the worker has its address, patch, label and taint, and its volume keeps its disk", async () => {
    const config = readConfig((await checkNodeConfigs(rig()))["wn-01"]!);
    expect(config.machine).toMatchObject({
      sysctls: { "vm.nr_hugepages": "512" },
      features: { hostDNS: { forwardKubeDNSToHost: false } },
    });
    expect(config.all("UserVolumeConfig")).toMatchObject([
      { encryption, provisioning: { minSize: "512MiB", grow: true } },
    ]);
    expect(JSON.stringify(proxmoxOf(rig()).named("edits-wn-01").option("net0"))).toMatch(/bc:24:11:00:00:01/i);
    const node = await getJson(rig(), "node", "wn-01");
    expect(node.metadata.labels.workload).toBe("database");
    expect(node.spec.taints).toContainEqual({ key: "workload", value: "database", effect: "NoSchedule" });
  });

  test("the provider's id for the kernel arguments is the one in the images' names", async () => {
    const [schematic] = (await rig().plan()).json.prior_state.values.root_module.resources.filter(
      ({ type }: any) => type === "talos_image_factory_schematic",
    );
    expect(proxmoxOf(rig()).named("edits-cp-01").volume("scsi0")!.source).toContain(schematic.values.id);
  });

  test("the API server starts, with both admission plugins and the exemption", async () => {
    await must(rig().kubectl(["create", "namespace", "storage"]));
    const container = {
      name: "a",
      image: "a:1",
      securityContext: { privileged: true },
      resources: { limits: { "nvidia.com/gpu": 1 } },
    };
    const overrides = JSON.stringify({ spec: { containers: [container] } });
    const create = ["run", "a", "--image=a:1", `--overrides=${overrides}`, "--dry-run=server", "--output=json"];
    const { spec } = JSON.parse((await must(rig().kubectl([...create, "--namespace=storage"]))).stdout);
    expect(spec.containers[0].imagePullPolicy).toBe("Always");
    expect(spec.tolerations).toContainEqual(expect.objectContaining({ key: "nvidia.com/gpu" }));
    expect((await rig().kubectl(create)).output).toContain("violates PodSecurity");
  });

  test("the next plan is empty, and another MAC address fails it", async () => {
    await checkPlanIsEmpty(rig());
    const nodes = { "cp-01": vm(31), "wn-01": { ...worker, mac_address: undefined } };
    expect((await rig().planEdit({ nodes })).error).toContain("its MAC address is bc:24:11:00:00:01");
  });
});

const WIDE = {
  instance_families: ["t3", "t4g"],
  instance_cpus: [2, 4],
  architecture: ["amd64", "arm64"],
  capacity_types: ["spot", "on-demand"],
  limits: { cpu: 16 },
};

describeUpstream("on EKS with prefix delegation", () => {
  const rig = deployed("eks", async () => ({
    ...(await shipped("eks")),
    worker_pools: { wide: WIDE, dense: { instance_categories: ["m"], max_pods: 200, limits: { cpu: 16 } } },
    eks_addons: { "vpc-cni": { values: { env: { ENABLE_PREFIX_DELEGATION: "true" } } } },
  }));

  test("Karpenter's CRDs accept the pools, with their pod limits", async () => {
    const limits = await Promise.all(
      ["wide", "dense"].map(async (name) => (await getJson(rig(), "ec2nodeclass", name)).spec.kubelet),
    );
    expect(limits).toEqual([{ maxPods: 110 }, { maxPods: 200 }]);
    expect((await getJson(rig(), "nodepool", "wide")).spec.template.spec.requirements).toEqual(
      expect.arrayContaining([
        { key: "karpenter.k8s.aws/instance-cpu", operator: "In", values: ["2", "4"] },
        { key: "karpenter.k8s.aws/instance-hypervisor", operator: "NotIn", values: ["xen"] },
      ]),
    );
    await checkPlanIsEmpty(rig());
  });
});

describeUpstream("on AWS with an image of the user's own", () => {
  const pool = {
    instance_types: ["m6i.large"],
    min_size: 1,
    max_size: 3,
    max_pods: 60,
    scale_up_at: { memory_percent: 70 },
  };
  const rig = deployed("aws", async () => ({
    ...(await shipped("af-south-1")),
    worker_count: 0,
    worker_pools: { general: pool },
    addons: { cilium: { values: { tunnelProtocol: "geneve", encryption: { enabled: true, type: "wireguard" } } } },
  }));

  test("Geneve and WireGuard reach the control planes", async () => {
    const { SecurityGroupRules: rules } = await new EC2(rig().aws.config).describeSecurityGroupRules({});
    expect(
      rules!
        .filter(({ Description }) => /^Cilium (tunnel|WireGuard)/.test(Description ?? ""))
        .map(({ FromPort }) => FromPort)
        .sort(),
    ).toEqual([51871, 6081]);
    await checkPlanIsEmpty(rig());
  });

  test("a new Talos version with the same image is warned of", async () => {
    const warningOf = async (edit: object) => (await rig().planEdit(edit)).output.replace(/[│\s]+/g, " ");
    expect(await warningOf({})).not.toContain("old image");
    expect(await warningOf({ talos_version: "v1.13.10" })).toMatch(
      /talos_version went from 1\.13\.9 to 1\.13\.10, .* still boot the old image/,
    );
  });

  // Terraform orders a plan's steps at random, so one plan could miss a cycle.
  test("a pool with Helm releases can be renamed, every time", async () => {
    for (let attempt = 0; attempt < 8; attempt++) {
      const plan = await rig().planEdit({ worker_pools: { web: pool }, remove_pools: ["general"] });
      expect(realChanges(plan)).toMatchObject({ "helm_release.headroom_pool_general": "delete" });
    }
  });
});
