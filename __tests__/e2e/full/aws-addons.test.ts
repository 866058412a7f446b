/** The real charts with our values, on the smallest cluster that has every add-on. Helm waits for their pods. */
import { must, Rig, until } from "../rig";
import { isReady } from "../rig/kubernetes/client";
import { describeWith } from "../rig/programs";
import { applyWithout, shortenWait } from "../support/broken-addons";
import { SMALL_TALOS } from "../support/clusters";
import { getJson, manifestOf, validateStrictly } from "../support/karpenter";

/** One pool that asks for every add-on. */
const POOL = {
  instance_types: ["g5.xlarge"],
  spot: true,
  min_size: 1,
  max_size: 2,
  taints: ["own:NoExecute"],
  scale_up_at: { memory_percent: 70 },
  talos_ami: "ami-0000aaaa",
  talos_extensions: ["siderolabs/nonfree-kmod-nvidia-lts", "siderolabs/nvidia-container-toolkit-lts"],
};
const VARIABLES = {
  ...SMALL_TALOS,
  control_plane_instance_type: "t3.small",
  enable_lb_controller: true,
  enable_deletion_protection: false,
  worker_pools: { p: POOL },
};

describeWith({ charts: true }, "add-ons on one control plane", () => {
  let rig: Rig;
  beforeAll(async () => {
    rig = await Rig.start({ name: "addons", variables: JSON.stringify(VARIABLES) });
  });
  afterAll(() => rig?.stop());

  const podOf = (name: string) => rig.kubelets.pods.find(({ spec }) => spec.containers[0].name === name)!;

  // In the order of installation, so that each deploy also gets past the failure before it.
  test.each([
    [/cilium\//, "cilium"],
    [/cilium\/cilium:/, "pod_check"],
    [/cloud-controller-manager/, "pod_check"],
    [/autoscaling\/cluster-autoscaler/, "autoscaler"],
    [/load-balancer-controller/, "lb_controller"],
    [/proportional-autoscaler/, "headroom_pool_p_scaler"],
  ])("while %s never starts, the deploy fails at %s", async (image, release) => {
    expect(await applyWithout(rig, image, release)).toEqual([release]);
  });

  test("once every image can be pulled, the deploy ends with each pod running where it must", async () => {
    rig.kubelets.unpullable = undefined;
    await rig.apply();
    await until("every pod", () => rig.kubelets.pods.every(isReady));
    const placeOf = (container: string) => {
      const { nodeName, hostNetwork = false } = podOf(container).spec;
      const { labels } = rig.kubelets.nodes.find(({ metadata }) => metadata.name === nodeName)!.metadata;
      return [labels["cdktf-clusters/pool"] ?? "control plane", hostNetwork];
    };
    // Only the host's network reaches the instance's role and its spot notices.
    const withRole = ["aws-cloud-controller-manager", "aws-cluster-autoscaler", "aws-load-balancer-controller"];
    expect(withRole.map(placeOf)).toEqual(withRole.map(() => ["control plane", true]));
    expect(placeOf("cluster-proportional-autoscaler")).toEqual(["control plane", false]);
    expect(placeOf("aws-node-termination-handler")).toEqual(["p", true]);
    expect(placeOf("nvidia-device-plugin-ctr")).toEqual(["p", false]);
    expect(rig.controllers.refusals).toEqual([]);
  });

  test("the API server knows every field that the charts render", async () => {
    const releases = (await must(rig.helm(["list", "--namespace=kube-system", "--short"]))).stdout.trim().split("\n");
    expect(releases).toHaveLength(10);
    for (const release of releases) await must(validateStrictly(rig, await manifestOf(rig, release)));
  });

  test("our values reach the programs", async () => {
    const [agent, balancer, handler] = [
      "cilium-agent",
      "aws-load-balancer-controller",
      "aws-node-termination-handler",
    ].map((name) => podOf(name).spec.containers[0]);
    expect(agent.securityContext.capabilities.add).not.toContain("SYS_MODULE");
    expect(agent.env).toContainEqual({ name: "KUBERNETES_SERVICE_PORT", value: "7445" });
    const { data } = await getJson(rig, "configmap", "cilium-config");
    expect(data).toMatchObject({ "kube-proxy-replacement": "true", ipam: "kubernetes", "routing-mode": "tunnel" });
    expect(data).not.toHaveProperty("set-cilium-node-taints");
    expect(balancer.args).toEqual(expect.arrayContaining(["--cluster-name=small", "--aws-region=eu-west-1"]));
    expect(handler.env).toContainEqual({ name: "ENABLE_SPOT_INTERRUPTION_DRAINING", value: "true" });
  });

  test("a user's own rolling update is kept, and Helm can go from one back to ours", async () => {
    const strategies = async () =>
      Promise.all(
        ["cluster-autoscaler", "cilium-operator"].map(
          async (name) => (await getJson(rig, "deployment", name)).spec.strategy.type,
        ),
      );
    const values = { updateStrategy: { rollingUpdate: { maxUnavailable: 1 } } };
    await rig.edit({ addons: { "cluster-autoscaler": { values }, cilium: { values: { operator: values } } } });
    await rig.apply();
    expect(await strategies()).toEqual(["RollingUpdate", "RollingUpdate"]);
    await rig.edit({ addons: undefined });
    await rig.apply();
    expect(await strategies()).toEqual(["Recreate", "Recreate"]);
  });

  test("destroy finishes while an aggregated API is down", async () => {
    const [group, service] = ["metrics.k8s.io", { namespace: "default", name: "gone" }];
    await rig.kubelets.api.call("POST", "/apis/apiregistration.k8s.io/v1/apiservices", {
      metadata: { name: `v1beta1.${group}` },
      spec: { group, service, version: "v1beta1", groupPriorityMinimum: 100, versionPriority: 100 },
    });
    shortenWait(rig, 60, "cilium", "headroom");
    await rig.apply();
    expect((await must(rig.terraform(["destroy", "-auto-approve"]))).output).toContain("Destroy complete");
  });
});
