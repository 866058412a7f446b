import { HYBRID, POOL } from "../support/hybrid";
import type { Template } from "../support/template";
import { AWS, shipped, synth } from "../support/variables";

/** Every block that a piece of the stack's JSON waits for, directly or not. */
function upstreamOf(stack: Template, start: unknown) {
  const blocks = new Map<string, unknown>([
    ...stack.addresses.map((address) => [address, stack.at(address)] as const),
    ...Object.entries(stack.json.locals ?? {}).map(([name, value]) => [`local.${name}`, value] as const),
  ]);
  const found = new Set<string>();
  const visit = (json: unknown) => {
    for (const address of JSON.stringify(json).match(/(data\.)?\w+\.[\w-]+/g) ?? []) {
      if (blocks.has(address) && found.size < found.add(address).size) visit(blocks.get(address));
    }
  };
  visit(start);
  return [...found];
}

const pools = { worker_pools: { a: POOL } };

test.each<[string, () => Promise<object>, string]>([
  ["Talos", async () => ({ ...AWS, worker_count: 0, ...pools }), "aws_autoscaling_group.pool_a"],
  [
    "Talos with Karpenter",
    async () => ({ ...AWS, worker_count: 0, autoscaler: "karpenter", ...pools }),
    "helm_release.node_pool_a",
  ],
  ["a hybrid cluster", async () => ({ ...HYBRID, ...pools }), "aws_autoscaling_group.pool_a"],
  [
    "EKS",
    async () => ({ ...(await shipped("eks")), autoscaler: "cluster-autoscaler", ...pools }),
    "aws_eks_node_group.pool_a",
  ],
  ["EKS with Karpenter", async () => ({ ...(await shipped("eks")), ...pools }), "helm_release.node_pool_a"],
])(
  "on %s a pool waits for its guard, and Helm's connection does not, which would be a cycle",
  async (_, variables, pool) => {
    const stack = synth(await variables());
    const guards = (json: unknown) => upstreamOf(stack, json).filter((address) => address.endsWith("_remove_pools"));
    const own = pool.startsWith("helm") ? "karpenter_guard" : "groups_guard";
    expect(guards(stack.at(pool))).toContainEqual(expect.stringContaining(own));
    expect(upstreamOf(stack, stack.json.provider.helm)).toContain("terraform_data.preflight");
    expect(guards(stack.json.provider.helm)).toEqual([]);
  },
);
