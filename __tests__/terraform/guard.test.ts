import { Testing } from "cdktf";
import { environmentFiles, stackNameOf } from "../../lib/config/files";
import { Guard, NameGuard } from "../../lib/terraform/guard";
import { ClusterStack } from "../../lib/terraform/stack";
import { Template } from "../support/template";
import { AWS, ENVS, shipped, synth, warnings } from "../support/variables";

function guards(kind: "node" | "volume", ids: Record<string, string>, protection: object) {
  const stack = new ClusterStack(Testing.app(), "s");
  new Guard(stack, "id", { kind, ids, protection });
  new NameGuard(stack, "name", { kind, names: Object.keys(ids), protection, releasedBy: "x" });
  const template = Template.of(stack);
  const moved = (template.json.moved ?? []).map(({ from, to }: any) =>
    `${from} ${to}`.replaceAll("terraform_data.", ""),
  );
  return { blocks: template.blocks("terraform_data"), moved };
}

test("both guards stay when they have nothing to guard, and when protection is off", () => {
  const empty = { for_each: {}, lifecycle: { prevent_destroy: true } };
  expect(guards("node", {}, {}).blocks).toMatchObject({ id: empty, name_x: empty });
  const { id, name_x } = guards("node", { a: "1" }, { enabled: false }).blocks;
  for (const block of [id, name_x])
    expect([Object.keys(block.for_each), block.lifecycle.prevent_destroy]).toEqual([["a"], false]);
});

test("a removal releases a node and its volume from both, and a rebuild only the node's id", () => {
  const protection = { remove: ["gone"], rebuild: ["a"] };
  const { blocks, moved } = guards("node", { a: "1", b: "2" }, protection);
  expect([blocks.id.for_each, blocks.id_rebuilding.for_each, blocks.name_x.for_each]).toEqual([
    { b: "2" },
    { a: "1" },
    { a: true, b: true },
  ]);
  expect(moved).toEqual([
    'id_rebuilding["b"] id["b"]',
    'id["a"] id_rebuilding["a"]',
    'id["gone"] id_released["gone"]',
    'name_x["gone"] name_x_released["gone"]',
  ]);
  expect(guards("volume", { "a/data": "3" }, protection).moved).toEqual([
    'id_rebuilding["a/data"] id["a/data"]',
    'id["gone/data"] id_released["gone/data"]',
    'name_x["gone/data"] name_x_released["gone/data"]',
  ]);
});

test.each(environmentFiles(ENVS).map(stackNameOf))(
  "in %s no resource can be targeted without the pins and the guards of nodes' names",
  async (name) => {
    const template = synth(await shipped(name), name);
    const locals = Object.entries(template.json.locals ?? {}).map(([key, value]) => [`local.${key}`, value] as const);
    const blocks = new Map([...template.addresses.map((each) => [each, template.at(each)] as const), ...locals]);
    const named = (address: string) =>
      (JSON.stringify(blocks.get(address)).match(/(?<![\w.])(data\.)?\w+\.[\w-]+/g) ?? []).filter((each) =>
        blocks.has(each),
      );
    const edges = new Map([...blocks.keys()].map((address) => [address, named(address)]));
    // The pools' guards precede only the pools, as stacks/pool-guards.test.ts shows.
    const checks = template.addresses.filter((each) =>
      /\.pinned$|guard_(until_listed_in_remove_nodes|while)|(planes|patches)_guard$/.test(each),
    );
    expect(checks.length).toBeGreaterThan(1);
    for (const address of template.addresses.filter((each) => !/^(data|terraform_data)\./.test(each))) {
      const reached = new Set(edges.get(address));
      for (const each of reached) for (const next of edges.get(each)!) reached.add(next);
      expect([address, checks.filter((check) => !reached.has(check))]).toEqual([address, []]);
    }
  },
);

test.each<[object, string]>([
  [{ allow_quorum_loss: true }, "allow_quorum_loss = true: any edit may stop etcd"],
  [{ remove_secret_patches: true }, "remove_secret_patches: a deploy without the secret patches removes them"],
  [
    {
      worker_pools: { a: { instance_types: ["m6i.large"], min_size: 0, max_size: 1 } },
      remove_pools: ["a", "gone"],
      worker_count: 0,
    },
    '"a" is still declared',
  ],
  [
    { worker_patches: ["machine:\n  kubelet:\n    image: mirror.test:5000/kubelet:v1.33.2-fat"] },
    "machine.kubelet.image is of Kubernetes 1.33.2, but kubernetes_version is 1.34.1",
  ],
])("%j is warned of", (variables, warning) => {
  expect(warnings({ ...AWS, ...variables })).toEqual([expect.stringContaining(warning)]);
});

test("a mirror's image of the cluster's own version is not warned of", () => {
  const image = "mirror.test:5000/1.2.3/kube-apiserver:v1.34.1@sha256:abc";
  expect(warnings({ ...AWS, control_plane_patches: [{ cluster: { apiServer: { image } } }] })).toEqual([]);
});
