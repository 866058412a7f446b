import { parse } from "yaml";
import { defineEnvironment } from "../../lib";
import { neededImages } from "../../lib/cli/image/needs";
import { importedImageName } from "../../lib/modules/aws/rules/images";
import { schematicId } from "../../lib/modules/talos/schematic";
import { strayValues } from "../support/helm-values";
import { BURST, HYBRID, POOL, SITES, withPool } from "../support/hybrid";
import { ACCOUNT, simulate } from "../support/iam";
import { Template } from "../support/template";
import { describeUpstream } from "../support/upstream";
import { AWS, synth } from "../support/variables";

const hybrid = synth(HYBRID);
const CONTROLLER = "aws-cloud-controller-manager";
const charts = (template: Template) => template.all("helm_release").map(({ name }) => name);
const installers = (template: Template) =>
  template.json.locals.talos_pool_extra_patches.flatMap((patch: string) => parse(patch).machine?.install?.image ?? []);

describe.each(SITES)("on %s", (_, site) => {
  const alone = synth({ ...site, enable_kubespan: true });
  const pools = { extra: { ...POOL, spot: true, scale_up_at: { cpu_percent: 70 } } };
  const burst = synth({ ...site, ...BURST, worker_pools: pools });

  test("KubeSpan alone reaches every node and Cilium, and needs no AWS", () => {
    for (const patches of Object.values<string[]>(alone.json.locals.talos_settings.user_patches)) {
      expect(patches.map((patch) => parse(patch))).toMatchObject([
        { machine: { network: { kubespan: { enabled: true } } }, cluster: { discovery: { enabled: true } } },
      ]);
    }
    expect(alone.values("cilium").MTU).toBe(1420);
    expect(Object.keys(alone.json.terraform.required_providers)).not.toContain("aws");
  });

  test("pools add to the stack, and alter nothing in it but the pins and the pools' guard", () => {
    for (const address of alone.addresses.filter(
      (address) => !/^terraform_data\.(pinned$|groups_guard)/.test(address),
    )) {
      expect(burst.at(address)).toEqual(alone.at(address));
    }
    for (const [name, value] of Object.entries(alone.json.locals)) expect(burst.json.locals[name]).toEqual(value);
    expect(burst.json.terraform.backend).toEqual(alone.json.terraform.backend);
    expect(burst.at("terraform_data.pinned").for_each).toEqual({
      ...alone.at("terraform_data.pinned").for_each,
      region: "eu-west-1",
      vpc_cidr: "10.0.0.0/16",
      existing_vpc: "unset",
    });
    expect(burst.danglingReferences).toEqual([]);
  });

  test("a region without pools leaves only the provider that removes them", () => {
    const { json } = synth({ ...site, ...BURST, worker_pools: {} });
    expect(json.provider.aws).toEqual(burst.json.provider.aws);
    expect([json.resource, json.data]).toEqual([alone.json.resource, alone.json.data]);
  });

  test("every AWS block names the provider, so that Terraform never makes one up", () => {
    const blocks = burst.addresses.filter((address) => /^(data\.)?aws_/.test(address));
    expect(blocks.some((address) => address.includes("headroom"))).toBe(true);
    expect(blocks.filter((address) => burst.at(address).provider !== "aws.pools")).toEqual([]);
  });
});

test("a pool is the group, and brings the add-ons, that it would on AWS", () => {
  const extensions = ["siderolabs/nvidia-container-toolkit-lts", "siderolabs/nonfree-kmod-nvidia-lts"];
  const gpu = { ...POOL, instance_types: ["g5.xlarge"], talos_extensions: extensions };
  const spot = { ...POOL, spot: true, labels: { a: "b" }, taints: ["a=b:NoSchedule"] };
  const worker_pools = { gpu, spot: { ...spot, scale_up_at: { memory_percent: 70 } } };
  const here = synth({ ...HYBRID, worker_pools });
  const there = synth({ ...AWS, cluster_name: "edits", worker_count: 0, worker_pools, enable_lb_controller: false });
  const elsewhere = { provider: 0, depends_on: 0, vpc_zone_identifier: 0 };
  for (const address of ["aws_autoscaling_group.pool_gpu", "aws_autoscaling_group.pool_spot"]) {
    // Only a pool beside a site gives up a full node.
    const tag = here.at(address).tag.filter(({ key }: any) => !key.endsWith("scaledowngpuutilizationthreshold"));
    expect({ ...here.at(address), ...elsewhere, tag }).toEqual({ ...there.at(address), ...elsewhere });
  }
  expect([here, there].map(({ text }) => text.includes("scaledowngpuutilizationthreshold"))).toEqual([true, false]);
  expect(charts(here)).toEqual(expect.arrayContaining(charts(there)));
  expect(charts(there)).toEqual(expect.arrayContaining(["aws-node-termination-handler", "nvidia-device-plugin"]));
});

test("workers upgrade with the aws installer, and with the cluster's extensions but the guest agent", () => {
  const talos_extensions = ["siderolabs/iscsi-tools", "siderolabs/qemu-guest-agent"];
  const image = (extensions: string[]) => `factory.talos.dev/aws-installer/${schematicId({ extensions })}:v1.12.11`;
  const inherited = synth({ ...HYBRID, talos_extensions });
  expect(installers(inherited).at(-1)).toBe(image(["siderolabs/iscsi-tools"]));
  expect(inherited.all("talos_image_factory_schematic")).toHaveLength(2);
  expect(installers(synth({ ...withPool({ talos_extensions: [] }), talos_extensions })).at(-1)).toBe(
    image(["siderolabs/ecr-credential-provider"]),
  );
});

test("the import makes exactly the images that the pools look for", () => {
  const worker_pools = { extra: POOL, arm: { ...POOL, instance_types: ["m7g.large"], talos_extensions: [] } };
  const file = { ...HYBRID, worker_pools, talos_extensions: ["siderolabs/iscsi-tools", "siderolabs/qemu-guest-agent"] };
  const needs = neededImages(defineEnvironment("site", file).spec, file.talos_version);
  expect(needs).toMatchObject([
    { users: ["arm"], architecture: "arm64", extensions: [] },
    { users: ["extra"], architecture: "amd64", extensions: ["siderolabs/iscsi-tools"] },
  ]);
  const lookups = synth(file, "site")
    .all("data.aws_ami_ids")
    .filter(({ owners }) => owners[0] === "self");
  expect(lookups.map(({ filter }) => filter[0].values[0]).sort()).toEqual(needs.map(importedImageName).sort());
  expect(lookups[0].lifecycle.postcondition[0].error_message).toMatch(/image import site$/);
});

describe("the network", () => {
  const ingress = (template: Template) =>
    template
      .all("aws_vpc_security_group_ingress_rule")
      .filter((rule) => rule.cidr_ipv4)
      .map((rule) => `${rule.ip_protocol} ${rule.from_port}-${rule.to_port} ${rule.cidr_ipv4}`);
  const isPublic = (template: Template) =>
    template.only("aws_launch_template").network_interfaces.map((each: any) => each.associate_public_ip_address);

  test("has public workers that admit KubeSpan alone, no role, and nothing that is billed while they are gone", () => {
    expect(isPublic(hybrid)).toEqual(["true"]);
    expect(ingress(hybrid)).toEqual(["udp 51820-51820 0.0.0.0/0"]);
    expect(ingress(synth({ ...HYBRID, site_cidrs: ["192.168.7.7/32"] }))).toEqual(["udp 51820-51820 192.168.7.7/32"]);
    expect(hybrid.addresses.filter((address) => /^aws_(nat_gateway|eip|lb|iam_role)\./.test(address))).toEqual([]);
  });

  test.each([
    ["public", "true"],
    ["private", "false"],
  ])("may be the %s subnets of an existing VPC, which is checked against the site", (tier, addressed) => {
    const existing_vpc = { vpc_id: "vpc-0a1b2c3d", [`${tier}_subnet_ids`]: ["subnet-0a1b2c3d"] };
    const template = synth({ ...HYBRID, existing_vpc });
    expect(isPublic(template)).toEqual([addressed]);
    expect(Object.keys(template.blocks("data.aws_subnets"))).toEqual([`burst_vpc_${tier}`]);
    expect(template.only("aws_autoscaling_group").vpc_zone_identifier[0]).toContain(`burst_vpc_${tier}`);
    expect(template.all("aws_vpc")).toEqual([]);
    expect(JSON.stringify(template.only("data.aws_vpc").lifecycle)).toContain("192.168.30.0/24");
    expect(template.danglingReferences).toEqual([]);
  });
});

describe("the keys", () => {
  const policyOf = (user: string) => [JSON.parse(hybrid.at(`aws_iam_user_policy.${user}_policy`).policy)];
  const [autoscaler, controller] = [policyOf("cluster_autoscaler"), policyOf("cloud_controller")];
  const inRegion = (region = "eu-west-1") => ({ "aws:RequestedRegion": region });

  /** A call against a stack's group, with the tags that the stack really gives it. */
  function onGroup(policies: object[], action: string, template: Template, region = "eu-west-1") {
    const { name, tag } = template.only("aws_autoscaling_group");
    const arn = `arn:aws:autoscaling:${region}:${ACCOUNT}:autoScalingGroup:0b5c:autoScalingGroupName/${name}`;
    const tags = Object.fromEntries(tag.map(({ key, value }: any) => [`aws:ResourceTag/${key}`, value]));
    return simulate(policies, `autoscaling:${action}`, arn, { ...tags, ...inRegion(region) });
  }

  test.each(["SetDesiredCapacity", "TerminateInstanceInAutoScalingGroup"])(
    "%s is the autoscaler's alone, on this cluster's groups alone",
    async (action) => {
      expect(await onGroup(autoscaler, action, hybrid)).toBe("Allowed");
      const refusals = await Promise.all([
        onGroup(autoscaler, action, synth({ ...HYBRID, cluster_name: "edits-2" })),
        onGroup(autoscaler, action, hybrid, "us-east-1"),
        onGroup(controller, action, hybrid),
      ]);
      expect(refusals).toEqual(Array(3).fill("ImplicitlyDenied"));
    },
  );

  test("can change nothing else, not even a group's limits or tags", async () => {
    const writes = (policies: any[]) =>
      policies[0].Statement.flatMap(({ Action }: any) => Action).filter(
        (name: string) => !/:(Describe|Get)/.test(name),
      );
    expect(writes(controller)).toEqual([]);
    expect(writes(autoscaler)).toHaveLength(2);
    for (const action of ["UpdateAutoScalingGroup", "CreateOrUpdateTags", "DeleteAutoScalingGroup"]) {
      expect(await onGroup(autoscaler, action, hybrid)).toBe("ImplicitlyDenied");
    }
  });

  test.each([
    ["autoscaling:DescribeAutoScalingGroups", autoscaler],
    ["ec2:DescribeLaunchTemplateVersions", autoscaler],
    ["ec2:DescribeInstances", controller],
    ["ec2:DescribeAvailabilityZones", controller],
  ])("%s works in the pools' region only", async (action, policies) => {
    expect(await simulate(policies, action, "*", inRegion())).toBe("Allowed");
    expect(await simulate(policies, action, "*", inRegion("us-east-1"))).toBe("ImplicitlyDenied");
  });

  test("are named only where Helm conceals them", () => {
    const holders = hybrid.addresses.filter((address) => /_key\.secret\b/.test(JSON.stringify(hybrid.at(address))));
    expect(holders).toEqual(["helm_release.cloud_controller_secret", "helm_release.cluster_autoscaler_secret"]);
    const json = structuredClone(hybrid.json);
    for (const address of holders) delete new Template(json).at(address).set_sensitive;
    expect(JSON.stringify(json)).not.toMatch(/_key\.secret\b/);
  });

  test("are not made for an autoscaler that pools of fixed size do without", () => {
    const fixed = synth(withPool({ min_size: 3 }));
    expect(fixed.all("aws_iam_user").map(({ name }) => name)).toEqual(["edits-cloud-controller"]);
    expect(charts(fixed)).not.toContain("cluster-autoscaler");
  });
});

describe("the controllers", () => {
  test("the policy precedes the cloud controller, which precedes the workers", () => {
    expect(hybrid.release(CONTROLLER).depends_on).toContain("helm_release.node_deletion_policy");
    expect(hybrid.only("aws_launch_template").depends_on).toContain("helm_release.cloud_controller_manager");
  });

  test("one that the user installs still gets its key, and the policy stays", () => {
    const addons = { [CONTROLLER]: { enabled: false }, "cluster-autoscaler": { enabled: false } };
    expect(charts(synth({ ...HYBRID, addons })).sort()).toEqual([
      "cilium",
      "cloud-controller-aws-key",
      "cluster-autoscaler-aws-key",
      "keep-on-premises-nodes",
    ]);
  });

  test("the user's values come last", () => {
    const addons = { "cluster-autoscaler": { values: { envFromSecret: "mine" } } };
    const { values } = synth({ ...HYBRID, addons }).release("cluster-autoscaler");
    const secrets = values.map((text: string) => parse(text).envFromSecret);
    expect(secrets).toEqual([undefined, "cluster-autoscaler-aws-key", "mine"]);
  });
});

describeUpstream("the controllers' values", () => {
  test.each([CONTROLLER, "cluster-autoscaler"])("%s knows every key", (chart) => {
    const stray = hybrid
      .release(chart)
      .values.flatMap((text: string) => strayValues(chart, parse(text), ["extraArgs"]));
    expect(stray).toEqual([]);
  });
});
