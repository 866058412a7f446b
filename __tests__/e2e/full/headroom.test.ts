/** Placeholders before the real scheduler and proportional autoscaler, in a pool that nothing resizes. */
import { AutoScaling } from "@aws-sdk/client-auto-scaling";
import { checkUserData, configDocuments, Rig, until } from "../rig";
import { describeWith } from "../rig/programs";
import { SMALL_TALOS } from "../support/clusters";
import { inPool, mib, Pool, quickAutoscalers, Workload } from "../support/scaling";

const TEMPLATE = "k8s.io/cluster-autoscaler/node-template/";
const GPU_AMI = "ami-0aaaabbbbccccdddd";
const NODES = 4;
const VARIABLES = {
  ...SMALL_TALOS,
  worker_pools: {
    web: {
      instance_types: ["m6i.xlarge", "m5.xlarge"],
      min_size: NODES,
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

const THRESHOLD = 0.7;
const PLACEHOLDERS = 23;

const needs = { programs: ["cluster-proportional-autoscaler"], charts: true };

describeWith(needs, "pools with thresholds, spot and GPUs", () => {
  let rig: Rig, pool: Pool;
  const api = (method: string, path: string, body?: object) => rig.kubelets.api.call(method, path, body);
  const pools: Record<string, { tags: Record<string, string>; machine: any }> = {};
  const taintsOf = (name: string) => pools[name]!.machine.kubelet.extraConfig?.registerWithTaints ?? [];
  const deployment = (name: string) => api("GET", `/apis/apps/v1/namespaces/headroom/deployments/${name}`);

  beforeAll(async () => {
    const controllers = { ...quickAutoscalers(), autoscalers: ["headroom-scaler-web"] };
    rig = await Rig.start({ name: "room", variables: JSON.stringify(VARIABLES), ...controllers });
    pool = new Pool(rig, "web");
    await rig.apply();
    const userData = await checkUserData(rig);
    for (const { AutoScalingGroupName: name, Tags } of (
      await new AutoScaling(rig.aws.config).describeAutoScalingGroups({})
    ).AutoScalingGroups!) {
      const { machine } = configDocuments(
        userData.find((data) => data.kind === "launch template" && data.name === name)!.text,
      )[0]!;
      pools[name!.replace("small-", "")] = {
        machine,
        tags: Object.fromEntries(Tags!.map(({ Key, Value }) => [Key, Value])),
      };
    }
  });
  afterAll(() => rig?.stop());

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
      await until("the placeholders", () => pool.placeholders.length === PLACEHOLDERS);
      await pool.reaches(NODES);
      const names = pool.nodes.map(({ metadata }) => metadata.name);
      const allocatable = mib(pool.nodes[0]!.status.allocatable.memory);
      const [share, perNode] = [0.03, 32];
      const workloads = await Promise.all(
        names.map((name, index) => {
          const spec = { ...inPool("web", "web"), nodeSelector: { "kubernetes.io/hostname": name } };
          return Workload.create(rig, `${shape}-${index}`, share * allocatable, spec);
        }),
      );
      // A placeholder that has just been pushed out may still find room elsewhere.
      const hasRoom = () =>
        pool.placeholders.every(({ spec }) => spec.nodeName) && pool.placeholders.length === PLACEHOLDERS;
      const used = () => pool.requested / allocatable / NODES;
      let first: number | undefined;
      for (let step = 0; used() < 0.85; step++) {
        const workload = workloads[shape === "packed" ? Math.floor(step / perNode) : step % NODES]!;
        // One pod at a time, as a burst can leave its last pod waiting; see docs/headroom.md.
        await workload.run(workload.pods.length + 1, 400);
        if (!first && !(await until("room", hasRoom, 10).catch(() => false))) first = used();
      }
      expect(first).toBeGreaterThan(THRESHOLD - 0.05);
      expect(first).toBeLessThanOrEqual(THRESHOLD + 0.025);
      expect(pool.placeholders.every(({ spec }) => !spec.nodeName || names.includes(spec.nodeName))).toBe(true);
      await Promise.all(workloads.map((workload) => workload.run(0)));
    },
  );
});
