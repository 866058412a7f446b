/** The real charts with our values, before the real scheduler, on Nodes as Talos and the cloud controller leave them. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "yaml";
import { CHARTS } from "../../../lib/core/versions";
import { describeUpstream } from "../../support/upstream";
import { AWS, synth } from "../../support/variables";
import { must, Rig } from "../rig";

const RELEASES = [
  "cilium",
  "aws-cloud-controller-manager",
  "cluster-autoscaler",
  "aws-load-balancer-controller",
  "cluster-proportional-autoscaler",
  "aws-node-termination-handler",
  "nvidia-device-plugin",
] as const;
const chartFile = (chart: (typeof RELEASES)[number]) =>
  join(process.env.CHARTS_DIR ?? "", `${chart}-${CHARTS[chart].version}.tgz`);
const withCharts = RELEASES.every((chart) => existsSync(chartFile(chart))) ? test : test.skip;

const taint = (key: string, value?: string) => ({ key, value, effect: "NoSchedule" });
const CONTROL_PLANE = "node-role.kubernetes.io/control-plane";
const NOT_READY = taint("node.kubernetes.io/not-ready");
const UNINITIALIZED = taint("node.cloudprovider.kubernetes.io/uninitialized", "true");

/** One pool that asks for every add-on. */
const POOL = {
  instance_types: ["g5.xlarge"],
  spot: true,
  min_size: 0,
  max_size: 2,
  taints: ["own:NoExecute"],
  scale_up_at: { memory_percent: 70 },
  talos_ami: "ami-0000aaaa",
  talos_extensions: ["siderolabs/nonfree-kmod-nvidia-lts", "siderolabs/nvidia-container-toolkit-lts"],
};

describeUpstream("add-ons on AWS (needs the real charts in CHARTS_DIR)", () => {
  withCharts.each([1, 3])(
    "each is scheduled in its turn on %d control planes, where it can reach the role",
    async (count) => {
      const template = synth({ ...AWS, control_plane_count: count, worker_count: 0, worker_pools: { p: POOL } });
      const rig = await Rig.start({ name: "addons", stack: {} });
      try {
        await rig.kubernetes.boot("v1.34.1");
        rig.kubernetes.startComponent("kube-scheduler");
        rig.kubernetes.startComponent("kube-controller-manager", ["--controllers=deployment,replicaset,daemonset"]);

        // The smallest control plane that we accept, less what Talos reserves and its static pods ask for.
        const room = { cpu: "1600m", memory: "700Mi", pods: "110" };
        const setNodes = async (...taints: object[]) => {
          const items = Array.from({ length: count }, (_, index) => ({
            apiVersion: "v1",
            kind: "Node",
            metadata: {
              name: `cp-${index}`,
              labels: { [CONTROL_PLANE]: "", "kubernetes.io/os": "linux", "kubernetes.io/hostname": `cp-${index}` },
            },
            spec: { taints: [taint(CONTROL_PLANE), ...taints] },
            status: { capacity: room, allocatable: room },
          }));
          await must(rig.kubectl(["apply", "-f", "-"], JSON.stringify({ apiVersion: "v1", kind: "List", items })));
        };
        /** Installs a release, and gives its pods once there are `expected` of them and all have a node. */
        const install = async (chart: (typeof RELEASES)[number], expected: number, on = /^cp-/, hostNetwork = true) => {
          rig.project.writeStackFile("values.json", template.values(chart));
          const values = join(rig.project.stackDir, "values.json");
          await must(rig.helm(["install", chart, chartFile(chart), "--namespace", "kube-system", "--values", values]));
          const manifest = await must(rig.helm(["get", "manifest", chart, "--namespace", "kube-system"]));
          await must(
            rig.kubectl(
              ["apply", "--server-side", "--force-conflicts", "--dry-run=server", "--validate=strict", "-f", "-"],
              manifest.stdout,
            ),
          );
          let pods: any[] = [];
          for (let tries = 0; tries < 120 && pods.filter((pod) => pod.spec.nodeName).length < expected; tries++) {
            await sleep(500);
            const { items } = JSON.parse(
              (await must(rig.kubectl(["get", "pods", "--all-namespaces", "--output", "json"]))).stdout,
            );
            pods = items.filter((pod: any) =>
              pod.metadata.name.includes(chart === "cluster-proportional-autoscaler" ? "headroom" : chart),
            );
          }
          expect(pods.map(({ spec }) => [spec.nodeName, Boolean(spec.hostNetwork)])).toEqual(
            Array(expected).fill([expect.stringMatching(on), hostNetwork]),
          );
          return pods.map(({ spec }) => spec.containers[0]);
        };
        const replicas = Math.min(2, count);

        await setNodes(NOT_READY, UNINITIALIZED);
        // An agent and an Envoy on each node, and the operator.
        const cilium = await install("cilium", 2 * count + replicas);
        const agent = cilium.find(({ name }) => name === "cilium-agent");
        expect(agent.securityContext.capabilities.add).not.toContain("SYS_MODULE");
        expect(agent.env).toContainEqual({ name: "KUBERNETES_SERVICE_PORT", value: "7445" });
        const config = await must(
          rig.kubectl(["get", "configmap", "cilium-config", "--namespace", "kube-system", "--output", "json"]),
        );
        expect(JSON.parse(config.stdout).data).toMatchObject({
          "kube-proxy-replacement": "true",
          ipam: "kubernetes",
          "routing-mode": "tunnel",
        });

        await setNodes(UNINITIALIZED);
        const [controller] = await install("aws-cloud-controller-manager", count);
        expect(controller).toMatchObject({
          image: expect.stringContaining(":v1.34."),
          args: expect.arrayContaining(["--configure-cloud-routes=false"]),
        });

        await setNodes();
        const [autoscaler] = await install("cluster-autoscaler", 1);
        const [, discovery] = /^--node-group-auto-discovery=asg:tag=(.+)$/m.exec(autoscaler.command.join("\n"))!;
        expect(template.only("aws_autoscaling_group").tag.map(({ key }: any) => key)).toEqual(
          expect.arrayContaining(discovery!.split(",")),
        );
        expect(autoscaler.env).toContainEqual({ name: "AWS_REGION", value: "eu-west-1" });

        const [balancer] = await install("aws-load-balancer-controller", replicas);
        expect(balancer.args).toEqual(expect.arrayContaining(["--cluster-name=test", "--aws-region=eu-west-1"]));

        await must(rig.kubectl(["create", "namespace", "headroom"]));
        const [scaler] = await install("cluster-proportional-autoscaler", 1, /^cp-/, false);
        expect(scaler.args).toEqual(
          expect.arrayContaining([
            "--namespace=headroom",
            "--target=deployment/p",
            "--nodelabels=cdktf-clusters/pool=p",
          ]),
        );
        const scaling = await must(
          rig.kubectl(["get", "configmap", "headroom-scaler-p", "--namespace", "headroom", "--output", "json"]),
        );
        expect(Math.ceil(30 / JSON.parse(JSON.parse(scaling.stdout).data.linear).nodesPerReplica)).toBe(180);

        const { nodeLabels, kubelet } = parse(template.json.locals.talos_pool_p_patches[0]).machine;
        const worker = {
          apiVersion: "v1",
          kind: "Node",
          metadata: { name: "worker", labels: { ...nodeLabels, "kubernetes.io/os": "linux" } },
          spec: { taints: kubelet.extraConfig.registerWithTaints },
          status: { capacity: room, allocatable: room },
        };
        await must(rig.kubectl(["apply", "-f", "-"], JSON.stringify(worker)));
        const [handler] = await install("aws-node-termination-handler", 1, /^worker$/);
        expect(handler.env).toContainEqual({ name: "ENABLE_SPOT_INTERRUPTION_DRAINING", value: "true" });
        await install("nvidia-device-plugin", 1, /^worker$/, false);
      } finally {
        await rig.stop();
      }
    },
  );
});
