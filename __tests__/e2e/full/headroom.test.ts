/** The headroom objects of a real deploy, before the real scheduler and controller manager. docs/headroom.md has the figures. */
import { AutoScaling } from "@aws-sdk/client-auto-scaling";
import { parse } from "yaml";
import { describeUpstream } from "../../support/upstream";
import { checkUserData, configDocuments, must, Rig } from "../rig";
import { apiOf, ScalingPool, type Autoscaler } from "../support/scaling-pool";

const TEMPLATE = "k8s.io/cluster-autoscaler/node-template/";
const GPU_AMI = "ami-0aaaabbbbccccdddd";
const VARIABLES = {
  cluster_name: "room",
  environment: "room",
  region: "eu-west-1",
  availability_zones: ["eu-west-1a"],
  talos_version: "v1.12.11",
  kubernetes_version: "1.34.1",
  allowed_admin_cidrs: ["203.0.113.10/32"],
  control_plane_count: 1,
  worker_count: 0,
  enable_lb_controller: false,
  worker_pools: {
    web: {
      instance_types: ["m6i.xlarge", "m5.xlarge"],
      min_size: 1,
      max_size: 50,
      taints: ["web:NoSchedule"],
      scale_up_at: { memory_percent: 70 },
    },
    both: {
      instance_types: ["t3.large"],
      spot: true,
      min_size: 2,
      max_size: 9,
      labels: { a: "b" },
      scale_up_at: { memory_percent: 50, cpu_percent: 80 },
    },
    gpu: {
      instance_types: ["g5.12xlarge"],
      min_size: 0,
      max_size: 2,
      talos_ami: GPU_AMI,
      talos_extensions: ["siderolabs/nvidia-open-gpu-kernel-modules-lts", "siderolabs/nvidia-container-toolkit-lts"],
    },
  },
};

/** 95% of an m6i.xlarge's 16 GiB, less the 384 MiB that Talos reserves and the kubelet's 100. */
const ALLOCATABLE_MIB = 15080;
const THRESHOLD = 0.7;

describeUpstream("pools with thresholds, spot and GPUs", () => {
  let rig: Rig, api: Awaited<ReturnType<typeof apiOf>>, pool: ScalingPool;
  const pools: Record<string, { tags: Record<string, string>; machine: any }> = {};
  const figures: string[] = [];
  const taintsOf = (name: string) => pools[name]!.machine.kubelet.extraConfig?.registerWithTaints ?? [];
  const deployment = (name: string) => api("GET", `/apis/apps/v1/namespaces/headroom/deployments/${name}`);

  beforeAll(async () => {
    rig = await Rig.start({ name: "room", variables: JSON.stringify(VARIABLES) });
    await rig.apply();
    const userData = await checkUserData(rig);
    for (const { AutoScalingGroupName: name, Tags } of (
      await new AutoScaling(rig.aws.config).describeAutoScalingGroups({})
    ).AutoScalingGroups!) {
      const { machine } = configDocuments(
        userData.find((data) => data.kind === "launch template" && data.name === name)!.text,
      )[0]!;
      pools[name!.replace("room-", "")] = {
        machine,
        tags: Object.fromEntries(Tags!.map(({ Key, Value }) => [Key, Value])),
      };
    }
    api = await apiOf(rig);
    // Only the placeholders under test are to run.
    await must(rig.kubectl(["delete", "deployments", "--all", "--namespace", "kube-system"]));
    const quick = ["--kube-api-qps=1000", "--kube-api-burst=1000"];
    rig.kubernetes.startComponent("kube-scheduler", quick);
    rig.kubernetes.startComponent("kube-controller-manager", ["--controllers=deployment,replicaset", ...quick]);
    const scaler = parse(rig.stack.resource.helm_release.headroom_pool_web_scaler.values[0]);
    pool = new ScalingPool(api, {
      name: "web",
      labels: pools.web!.machine.nodeLabels,
      taints: taintsOf("web"),
      allocatableMiB: ALLOCATABLE_MIB,
      nodesPerReplica: scaler.config.linear.nodesPerReplica,
      scaleDownUtilization: Number(
        pools.web!.tags[`${TEMPLATE}autoscaling-options/scaledownutilizationthreshold`] ?? 0.5,
      ),
    });
    // A large node of no pool, which no placeholder may use.
    const allocatable = { cpu: "64", memory: "512Gi", pods: "500" };
    await api("POST", "/api/v1/nodes", {
      metadata: { name: "bystander" },
      status: { capacity: allocatable, allocatable },
    });
  });
  afterEach(() => pool?.clear());
  afterAll(async () => {
    process.stderr.write(`${figures.join("\n")}\n`);
    await rig?.stop();
  });

  test.each(Object.keys(VARIABLES.worker_pools))(
    "the node that the autoscaler imagines for %s is the one that Talos registers",
    (name) => {
      const imagined = (kind: string) =>
        Object.entries(pools[name]!.tags).flatMap(([key, value]) =>
          key.startsWith(TEMPLATE + kind) ? [[key.slice((TEMPLATE + kind).length), value] as const] : [],
        );
      expect(Object.fromEntries(imagined("label/"))).toEqual(pools[name]!.machine.nodeLabels);
      const taints = imagined("taint/").map(([key, text]) => ({
        key,
        value: text.split(":")[0] || undefined,
        effect: text.split(":")[1],
      }));
      expect(taints).toEqual(taintsOf(name));
    },
  );

  test("a pod that only asks for a GPU fits the imagined node of the GPU pool", async () => {
    const { tags, machine } = pools.gpu!;
    expect(tags[`${TEMPLATE}resources/nvidia.com/gpu`]).toBe("4");
    expect(taintsOf("gpu")).toEqual([{ key: "nvidia.com/gpu", value: "present", effect: "NoSchedule" }]);
    expect(machine.kernel.modules).toContainEqual({ name: "nvidia" });
    expect(machine.install.image).not.toBe(pools.web!.machine.install.image);
    // The admission plugin that gives such a pod the toleration.
    const [controlPlane] = configDocuments(rig.talos.calls.find(({ config }) => config)!.config!);
    expect(controlPlane!.cluster.apiServer.extraArgs["enable-admission-plugins"]).toBe("ExtendedResourceToleration");
  });

  test("placeholders are sized from the type, and the restricted Pod Security level admits them and no less", async () => {
    const requests = async (name: string) =>
      (await deployment(name)).spec.template.spec.containers[0].resources.requests;
    // Six to a node hold 30% of 15,080 MiB. Twelve hold half of a t3.large's 7,298 MiB and a fifth of its 1,950m.
    expect([await requests("web"), await requests("both")]).toEqual([
      { memory: "754Mi" },
      { memory: "304Mi", cpu: "32m" },
    ]);
    const { spec } = (await deployment("web")).spec.template;
    const create = (pod: object) =>
      api("POST", "/api/v1/namespaces/headroom/pods?dryRun=All", { metadata: { name: "trial" }, spec: pod });
    expect((await create(spec)).spec).toMatchObject({ priority: -10, preemptionPolicy: "Never" });
    await expect(create({ ...spec, securityContext: {} })).rejects.toThrow('violates PodSecurity "restricted');
  });

  test.each(["packed", "spread"])(
    "filled %s, placeholders first wait near the threshold, while real pods still bind",
    async (shape) => {
      const [nodes, share] = [4, 0.03];
      await pool.addNodes(nodes);
      let first: number | undefined;
      for (let step = 0; pool.requested / nodes < 0.85; step++) {
        const node = shape === "packed" ? Math.floor(step / Math.floor(1 / share)) : step % nodes;
        await pool.addPods(1, share, () => pool.nodes[node]!);
        const { placeholdersWaiting, realWaiting, pods } = await pool.rest();
        expect(realWaiting).toBe(0);
        expect(pods.map(({ spec }: any) => spec.nodeName)).not.toContain("bystander");
        if (placeholdersWaiting > 0) first ??= pool.requested / nodes;
      }
      figures.push(`${shape}: the first placeholder waits at ${(first! * 100).toFixed(1)}%`);
      expect(first).toBeGreaterThan(THRESHOLD - 0.05);
      expect(first).toBeLessThanOrEqual(THRESHOLD + share / nodes);
    },
  );

  const cases = (["cluster-autoscaler", "karpenter"] as Autoscaler[]).flatMap((autoscaler) =>
    [1, 3, 10, 30].map((size) => [autoscaler, size] as const),
  );
  test.each(cases)("under %s a pool settles near %d nodes, and shrinks as the load goes", async (autoscaler, size) => {
    const row: (string | number)[] = [autoscaler];
    const settlesNearIdeal = async () => {
      const [nodes, ideal] = [await pool.settle(autoscaler), pool.requested / THRESHOLD];
      row.push(ideal.toFixed(1), nodes);
      expect(Math.abs(nodes - ideal)).toBeLessThanOrEqual(Math.max(1, ideal / 10));
    };
    // From nothing: the one placeholder of an empty pool starts its first node.
    expect(await pool.settle(autoscaler)).toBe(1);
    // Pods of a size that does not divide a placeholder's, so that room is wasted as it is in earnest.
    const share = 0.11;
    await pool.addPods(Math.floor(((size - 0.3) * THRESHOLD) / share), share);
    await settlesNearIdeal();
    const grown = pool.nodes.length;

    await pool.removePods((index) => index % 2 === 0);
    const [halved, ideal] = [await pool.settle(autoscaler), pool.requested / THRESHOLD];
    row.push(ideal.toFixed(1), halved);
    // A node goes only once its own placeholders fit elsewhere too, so the way down stops up to 1 / threshold nodes higher.
    expect(halved).toBeLessThanOrEqual(Math.min(grown, ideal * 1.1 + 1 / THRESHOLD));
    expect(halved).toBeGreaterThanOrEqual(ideal);

    await pool.removePods(() => true);
    expect(await pool.settle(autoscaler)).toBe(1);
    figures.push(row.join(" | "));
  });
});
