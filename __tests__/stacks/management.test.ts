import { App, Testing } from "cdktf";
import { parseAllDocuments } from "yaml";
import { createStack, defineEnvironment, loadEnvironments } from "../../lib";
import { nodePort } from "../../lib/modules/aws/rules/load-balancer";
import { StackFiles } from "../../lib/terraform/stack-files";
import { folderWith } from "../support/folders";
import { AWS, errors, synth, warnings } from "../support/variables";

const OMNI = { ...AWS, allowed_admin_cidrs: [], talos_management: "omni", omni_endpoint: "https://omni.corp.net" };
const MANUAL = { ...AWS, talos_management: "manual" };
const POOL = { instance_types: ["m6i.large"], min_size: 0, max_size: 3 };
const pool = (settings = {}, name = "p") => ({ worker_count: 0, worker_pools: { [name]: { ...POOL, ...settings } } });
const GPU = {
  instance_types: ["g5.xlarge"],
  talos_ami: "ami-0000aaaa",
  talos_extensions: ["siderolabs/nonfree-kmod-nvidia-production", "siderolabs/nvidia-container-toolkit-production"],
};

function omniFiles(variables: object) {
  const stack = createStack(Testing.app() as App, defineEnvironment("test", { ...OMNI, ...variables }));
  const [classes, template] = Object.values(StackFiles.of(stack).contents).map((text) =>
    parseAllDocuments(text).map((document) => document.toJS()),
  );
  return { classes: classes!, template: template! };
}

test.each([OMNI, MANUAL])("the least for $talos_management draws no warning, and refers to nothing absent", (least) => {
  expect(warnings(least)).toEqual([]);
  expect(synth({ ...least, ...pool(), worker_count: 1 }).danglingReferences).toEqual([]);
});

test.each<[object, RegExp]>([
  [{ ...OMNI, omni_endpoint: null }, /^omni_endpoint: missing/],
  [{ ...OMNI, omni_endpoint: "omni.corp.net" }, /^omni_endpoint = "omni.corp.net": write the address/],
  [{ ...OMNI, omni_endpoint: "https://a.net/$(id)" }, /^omni_endpoint .* with no path/],
  [{ ...OMNI, omni_join_config: "kind: SideroLinkConfig" }, /^omni_join_config: looks like a secret.*TF_VAR_omni_join/],
  [{ ...AWS, omni_endpoint: "https://omni.corp.net" }, /^omni_endpoint .* has no effect/],
  [{ ...OMNI, autoscaler: "karpenter" }, /^autoscaler .* rejects Karpenter's tag keys/],
  [{ ...OMNI, tags: { "cost/centre": "1" } }, /^tags\["cost\/centre"\] .* no slash or space/],
  [{ ...OMNI, tags: { "Cost Centre": "1" } }, /no slash or space/],
  [{ ...OMNI, tags: { _index: "1" } }, /^tags._index/],
  [{ ...OMNI, allowed_admin_cidrs: ["10.1.0.0/16"] }, /^allowed_admin_cidrs: .* no load balancer/],
  [{ ...OMNI, nlb_internal: true }, /^nlb_internal .* no load balancer/],
  [{ ...OMNI, cluster_endpoint_host: "k8s.corp.net" }, /^cluster_endpoint_host .* no load balancer/],
  [{ ...OMNI, worker_patches: ["machine: {acceptedCAs: []}"] }, /^worker_patches\[0\]: remove machine.acceptedCAs/],
  [
    {
      ...OMNI,
      config_patches: [{ machine: { features: { kubernetesTalosAPIAccess: { allowedRoles: ["os:admin"] } } } }],
    },
    /remove os:admin/,
  ],
  [{ ...OMNI, ...pool({}, "control-planes") }, /^worker_pools.control-planes: fixed nodes have this name/],
  [{ ...OMNI, ...pool({}, "fixed-workers") }, /^worker_pools.fixed-workers: fixed nodes have this name/],
  [{ ...MANUAL, autoscaler: "karpenter" }, /^autoscaler .* installs no add-on/],
  [{ ...MANUAL, addons: { cilium: { version: "1.19.0" } } }, /^addons.cilium: .* installs no add-on/],
  [{ ...MANUAL, ...pool({ scale_up_at: { memory_percent: 70 } }) }, /^worker_pools.p.scale_up_at: .* no add-on/],
  [{ ...MANUAL, allowed_admin_cidrs: ["0.0.0.0/0"] }, /maintenance mode obeys anyone/],
  [{ ...MANUAL, worker_count: 46 }, /^worker_count = 46: each of 49 fixed nodes needs a listener/],
])("refusal %#", (variables, message) => {
  expect(errors(variables)).toEqual([expect.stringMatching(message)]);
});

test.each<[object, RegExp]>([
  [{ ...MANUAL, ...pool({ spot: true }) }, /install aws-node-termination-handler yourself/],
  [{ ...MANUAL, ...pool(GPU) }, /install nvidia-device-plugin yourself/],
  [{ ...OMNI, omni_endpoint: "https://omni.example.com" }, /an example name/],
])("warning %#", (variables, message) => {
  expect(warnings(variables)).toEqual([expect.stringMatching(message)]);
});

describe("Omni", () => {
  test("what stands for something in Omni keeps its address", () => {
    const blocks = synth({ ...OMNI, ...pool() }).blocks("terraform_data");
    const keys = ["omni_cluster", "omni_cluster_workers", "omni_class"].map((name) =>
      Object.keys(blocks[name].for_each ?? {}),
    );
    expect(keys).toEqual([[], ["p"], ["control-planes", "p"]]);
  });

  test("an endpoint's spelling changes nothing", () => {
    expect(synth({ ...OMNI, omni_endpoint: "HTTPS://Omni.Corp.Net:443/" }).json).toEqual(synth(OMNI).json);
  });

  test("an existing VPC needs no public subnets", () => {
    const existing_vpc = { vpc_id: "vpc-0000aaaa", private_subnet_ids: ["subnet-0000aaaa"] };
    expect(synth({ ...OMNI, availability_zones: ["eu-west-1a"], existing_vpc }).danglingReferences).toEqual([]);
  });

  test("two files cannot have one cluster, even in different accounts", async () => {
    const file = (id: string) => JSON.stringify({ ...OMNI, aws_account_id: id.repeat(12) });
    await expect(
      loadEnvironments(folderWith({ "a.tfvars.json": file("1"), "b.tfvars.json": file("2") })),
    ).rejects.toThrow("also has the cluster test in https://omni.corp.net");
  });

  test("fixed workers have a class of their own, which no pool's machine fits", () => {
    const { classes } = omniFiles({ ...pool(), worker_count: 1 });
    expect(classes.map(({ metadata, spec }) => [metadata.id, ...spec.matchlabels])).toEqual([
      ["test.control-planes", "KubernetesCluster=test,NodeType=control-plane"],
      ["test.fixed-workers", "KubernetesCluster=test,NodeType=worker,!Pool"],
      ["test.p", "KubernetesCluster=test,NodeType=worker,Pool=p"],
    ]);
  });

  test("a role's one patch finds data volumes of every size, and a node without one is pointed out", () => {
    const worker = (data_volume_size: number) => ({ role: "worker", data_volume_size });
    const nodes = { cp: { role: "control-plane" }, a: worker(100), b: worker(20), c: worker(0) };
    expect(omniFiles({ nodes }).template[2].patches.at(-1).inline).toContain(
      "!system_disk && disk.size == 20u * GiB || !system_disk && disk.size == 100u * GiB",
    );
    expect(warnings({ ...OMNI, nodes })).toContainEqual(expect.stringContaining("for a data volume on c;"));
  });

  test("a GPU pool keeps its extensions, and gets the driver's patch and the device plugin", () => {
    const [, , workers] = omniFiles(pool(GPU)).template;
    expect(workers.systemExtensions).toEqual(GPU.talos_extensions);
    expect(JSON.stringify(workers.patches)).toContain("nvidia_uvm");
    expect(synth({ ...OMNI, ...pool(GPU) }).release("nvidia-device-plugin")).toBeDefined();
  });

  test("the commands are the same whatever the file says", () => {
    const commands = (variables: object) => {
      const template = synth({ ...OMNI, ...variables });
      const provisioners = template.all("terraform_data").flatMap((block) => block.provisioner ?? []);
      const programs = template.all("data.external").map(({ program }) => program[2]);
      return [...provisioners.map((each) => each["local-exec"].command), ...programs];
    };
    const other = { cluster_name: "other", environment: "b", omni_endpoint: "https://b.net", ...pool() };
    expect(commands({})).toHaveLength(9);
    expect(commands(other)).toEqual(commands({}));
  });
});

describe("manual", () => {
  test("a node's port follows from its name, and two nodes cannot share one", () => {
    expect(["cp-01", "cp-03", "wn-12"].map(nodePort)).toEqual([50101, 50103, 51012]);
    const names = Array.from({ length: 500 }, (_, index) => `db-${index}`);
    const ports = names.map(nodePort);
    expect(ports.filter((port) => port < 52000 || port > 59999)).toEqual([]);
    const later = ports.findIndex((port, index) => ports.indexOf(port) < index);
    const [a, b] = [names[ports.indexOf(ports[later]!)]!, names[later]!];
    const nodes = { [a]: { role: "control-plane" }, [b]: { role: "worker" } };
    expect(errors({ ...MANUAL, nodes })).toEqual([expect.stringContaining(`nodes.${b}: would share port`)]);
  });

  test("talconfig has a GPU pool's installer and patch, and a name of the user's own", () => {
    const { value } = synth({ ...MANUAL, ...pool(GPU), cluster_endpoint_host: "k8s.corp.net" }).json.output.talconfig;
    expect(value).toContain("endpoint: https://k8s.corp.net:6443");
    expect(value).toContain("nvidia_uvm");
    expect(new Set(value.match(/aws-installer\/\w+$/gm)).size).toBe(2);
  });

  test("a pool of fixed size is held empty too", () => {
    const group = synth({ ...MANUAL, ...pool({ min_size: 3 }) }).only("aws_autoscaling_group");
    for (const size of [group.min_size, group.max_size, group.desired_capacity]) expect(size).toMatch(/\? 3 : 0\}$/);
  });
});
