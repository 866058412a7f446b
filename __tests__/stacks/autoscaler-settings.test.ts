/** What the autoscalers are told. The files of e2e/full show what the real programs make of it. */
import { parse } from "yaml";
import { EITHER_POOL, EKS } from "../support/eks";
import { HYBRID } from "../support/hybrid";
import { AWS, errors, synth } from "../support/variables";

const AUTOSCALER = "cluster-autoscaler";
const TEMPLATE = "k8s.io/cluster-autoscaler/node-template/";
const TALOS = { ...AWS, worker_count: 0 };
const PLATFORMS = Object.entries({ Talos: TALOS, EKS: { ...EKS, autoscaler: AUTOSCALER }, hybrid: HYBRID });

const withPool = (base: object, pool: object = {}) => ({ ...base, worker_pools: { p: { ...EITHER_POOL, ...pool } } });

function tagsOf(variables: object): Record<string, string> {
  const template = synth(variables);
  const [group] = template.all("aws_autoscaling_group");
  if (!group) return template.at("aws_autoscaling_group_tag.pool_p_autoscaler_tag").for_each;
  return Object.fromEntries(group.tag.map(({ key, value }: any) => [key, value]));
}

describe.each(PLATFORMS)("Cluster Autoscaler on %s", (platform, base) => {
  const hashOf = (pool: object) =>
    synth(withPool(base, pool)).values(AUTOSCALER).podAnnotations["cdktf-clusters/pools"];

  test("restarts when a pool's nodes change, and not when its sizes do", () => {
    const edits = [{ instance_types: ["m5.large"] }, { labels: { a: "b" } }, { taints: ["a:NoSchedule"] }];
    expect(new Set([{}, ...edits].map(hashOf)).size).toBe(4);
    expect(hashOf({ min_size: 1, max_size: 9 })).toBe(hashOf({}));
  });

  test("is told what an empty group's node has room for, and how full a node may be and still go", () => {
    const tags = tagsOf(withPool(base));
    expect(tags[`${TEMPLATE}resources/memory`]).toMatch(/^\$\{floor\(.*memory_size.*\}Mi$/);
    expect(tags[`${TEMPLATE}resources/cpu`]).toMatch(/^\$\{floor\(.*default_vcpus.*\}m$/);
    expect(tags[`${TEMPLATE}autoscaling-options/scaledownutilizationthreshold`]).toBe(
      platform === "hybrid" ? "1" : undefined,
    );
  });

  test("waits out a startup taint, which nodes register with and tags do not promise", () => {
    const variables = withPool(base, { startup_taints: ["warming:NoSchedule"] });
    const template = synth(variables);
    const flags = Object.entries(template.values(AUTOSCALER).extraArgs).filter(([key]) => key.startsWith("startup-"));
    expect(flags.map(([, taint]) => taint)).toEqual(["node.cilium.io/agent-not-ready", "warming"]);
    const registered =
      platform === "EKS"
        ? template.at("aws_eks_node_group.pool_p").taint
        : parse(template.json.locals.talos_pool_p_patches[0]).machine.kubelet.extraConfig.registerWithTaints;
    expect(registered).toMatchObject([{ key: "warming" }]);
    expect(tagsOf(variables)).not.toHaveProperty([`${TEMPLATE}taint/warming`]);
  });
});

test("a group that is at AWS's limit on tags does without the optional ones", () => {
  const required = Object.keys(tagsOf(withPool(TALOS))).length - 2;
  const labels = Object.fromEntries(Array.from({ length: 50 - required }, (_, index) => [`l${index}`, "x"]));
  const tags = tagsOf(withPool(TALOS, { labels }));
  expect(Object.keys(tags)).toHaveLength(50);
  expect(tags).not.toHaveProperty([`${TEMPLATE}resources/memory`]);
});

test.each([
  [{ startup_taints: ["a:NoSchedule"], taints: ["a=b:NoExecute"] }, 'another taint with the key "a"'],
  [{ startup_taints: ["a"] }, "write key=value:Effect"],
  [{ startup_taints: ["karpenter.sh/x:NoSchedule"] }, "Karpenter keeps this prefix"],
])("%j is refused", (pool, fault) => {
  const [line, ...more] = errors(withPool({ ...TALOS, autoscaler: "karpenter" }, pool));
  expect([line, more]).toEqual([expect.stringMatching(/^worker_pools\.p\.startup_taints/), []]);
  expect(line).toContain(fault);
});

test("a Karpenter pool without startup taints has no such field, since a new one would replace its nodes", () => {
  const specOf = (pool: object) =>
    synth(withPool({ ...TALOS, autoscaler: "karpenter" }, pool)).json.locals.node_pool_p_objects.pool.spec.template
      .spec;
  expect(specOf({})).not.toHaveProperty("startupTaints");
  expect(specOf({ startup_taints: ["a:NoSchedule"] }).startupTaints).toEqual([{ key: "a", effect: "NoSchedule" }]);
});

test.each([
  [withPool(TALOS), "200Mi"],
  [AWS, undefined],
  [withPool({ ...TALOS, control_plane_instance_type: "t3.small" }), undefined],
])("Cilium requests memory where there are pools and the control planes have room", (variables, memory) => {
  expect(synth(variables).values("cilium").resources?.requests.memory).toBe(memory);
});
