import { EKS } from "@aws-sdk/client-eks";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { EKS as ON_EKS } from "../support/eks";
import { HYBRID } from "../support/hybrid";
import { AWS } from "../support/variables";
import { Rig, type Shim } from "./rig";
import { Program } from "./rig/process";
import { CHECKOUT } from "./rig/tools";
import { byController, owned, World } from "./sweep-world";

const ACCOUNT = "210987654321";
const stack = {
  terraform: { required_providers: { aws: { source: "hashicorp/aws" } } },
  provider: { aws: { region: AWS.region, profile: "ops", allowed_account_ids: [ACCOUNT] } },
};

let rig: Rig;
let usualShims: Shim[];
const envs = mkdtempSync(join(tmpdir(), "envs-"));

beforeAll(async () => {
  rig = await Rig.start({ name: "sweep", stack });
  usualShims = [...rig.aws.shims];
});
afterEach(() => rig.aws.shims.splice(0, Infinity, ...usualShims));
afterAll(() => rig?.stop());

/** Variables that name no platform are laid over a file for Talos on AWS. */
function start(variables: object, ...args: string[]) {
  const base = "platform" in variables ? {} : AWS;
  writeFileSync(join(envs, "it.tfvars.json"), JSON.stringify({ ...base, aws_profile: "ops", ...variables }));
  const command = ["loader/clusters.js", "sweep", "it", "--envs", envs, ...args];
  return new Program(process.execPath, command, { cwd: CHECKOUT, env: rig.aws.env });
}

const sweep = (variables: object, ...args: string[]) => start(variables, ...args).done;
const without = (all: string[], gone: readonly string[]) => all.filter((name) => !gone.includes(name));

const refusal = (service: string, code: string, message: string) => {
  const error = `<Error><Code>${code}</Code><Message>${message}</Message></Error>`;
  const body =
    service === "ec2" ? `<Response><Errors>${error}</Errors></Response>` : `<ErrorResponse>${error}</ErrorResponse>`;
  return { status: 400, headers: {}, body };
};

/** Answers the first `times` calls of an action with an error. */
function refuse(action: string, code: string, times = Infinity) {
  rig.aws.shims.unshift(async (request, next) =>
    request.action === action && times-- > 0 ? refusal(request.service, code, `${code} said AWS`) : next(request),
  );
}

/** moto pages few of these calls. This serves every list two entries at a time. */
const twoPerPage: Shim = async (request, next) => {
  const isEc2 = request.service === "ec2";
  if (!request.action.startsWith("Describe") || request.action === "DescribeTags") return next(request);
  const { NextToken, Marker, ...params } = request.params;
  const start = Number(NextToken ?? Marker ?? 0);
  const response = await next({ ...request, body: Buffer.from(new URLSearchParams(params).toString()) });
  let [depth, count] = [0, 0];
  const parts = response.body.toString().split(/(<\/?(?:item|member)>)/);
  const kept = parts.filter((part) => {
    if (/^<(item|member)>$/.test(part) && depth++ === 0) count++;
    const keep = depth === 0 || (count > start && count <= start + 2);
    if (/^<\/(item|member)>$/.test(part)) depth--;
    return keep;
  });
  const [element, end] = isEc2 ? ["nextToken", "Response"] : ["NextMarker", "Result"];
  const token = count > start + 2 ? `<${element}>${start + 2}</${element}>` : "";
  const body = kept.join("").replace(new RegExp(`<${element}\\s*/>|<${element}>.*?</${element}>`), "");
  return { ...response, body: body.replace(`</${request.action}${end}>`, `${token}$&`) };
};

/** moto deletes a group that a rule still names. AWS does not. */
function holdNamedGroups(world: World) {
  rig.aws.shims.unshift(async (request, next) => {
    if (request.action !== "DeleteSecurityGroup") return next(request);
    const all = [];
    for (let NextToken: string | undefined, first = true; first || NextToken; first = false) {
      const page = await world.ec2.describeSecurityGroups({ NextToken });
      all.push(
        ...page.SecurityGroups!.flatMap((group) => group.IpPermissions!.flatMap((rule) => rule.UserIdGroupPairs!)),
      );
      NextToken = page.NextToken;
    }
    const isNamed = all.some(({ GroupId }) => GroupId === request.params.GroupId);
    return isNamed ? refusal("ec2", "DependencyViolation", "has a dependent object") : next(request);
  });
}

describe("in a VPC shared with other clusters", () => {
  let world: World;
  let variables: object;
  let terraform: Awaited<ReturnType<World["terraform"]>>;
  let ours: Awaited<ReturnType<World["kubernetes"]>>;
  let controlPlane: string;
  let before: string[];

  beforeAll(async () => {
    world = await new World(rig.aws).create({});
    for (const other of ["shop-2", "sho"]) await world.kubernetes(other, (await world.terraform(other)).nodeGroup);
    await world.instance({ Cluster: "shop-2", NodeType: "control-plane" });
    // More than one call of DescribeTags takes.
    for (let index = 0; index < 10; index++) await world.targetGroup(`other-${index}`, byController("other"));
    terraform = await world.terraform("shop");
    await world.admit(terraform.nodeGroup, terraform.nodeGroup);
    ours = await world.kubernetes("shop", terraform.nodeGroup);
    await world.loadBalancer("k8s-shared", { ...byController("shop"), ...owned("shop-2") });
    await (await new World(rig.aws).create({})).loadBalancer("k8s-namesake", byController("shop"));
    controlPlane = await world.instance({ Cluster: "shop", NodeType: "control-plane", ...owned("shop") });
    await world.ec2.stopInstances({ InstanceIds: [controlPlane] });
    const subnets = ["a", "b", "c"].map((letter) => `subnet-0123456789abcde0${letter}`);
    const existing_vpc = { vpc_id: world.vpc, private_subnet_ids: subnets };
    variables = { cluster_name: "shop", aws_account_id: ACCOUNT, nlb_internal: true, existing_vpc };
    before = await world.everything();
  });

  test("lists what Kubernetes made for this one, and only reads", async () => {
    const from = rig.aws.requests.length;
    const { code, stdout, output } = await sweep(variables);
    expect({ code, output }).toMatchObject({ code: 0 });
    const found = stdout.split("\n").filter((line) => line.startsWith("Found "));
    expect(before.filter((name) => found.some((line) => line.split(" ").includes(name)))).toEqual(
      ours.doomed.toSorted(),
    );
    expect(stdout).toContain("Found load balancer k8s-shop-web (shop/web)\n");
    expect(stdout.match(/^Keeping volume.*/gm)).toEqual([
      `Keeping volume ${ours.volume} of 8 GiB: volumes are never deleted`,
    ]);
    expect(stdout).toContain("k8s-shared (shop/web): it is also tagged for the cluster shop-2");
    expect(stdout).toMatch(/k8s-namesake \(shop\/web\): it is in vpc-\w+, which is not this cluster's VPC/);
    expect(stdout).toContain("12 to delete. But shop still has its control plane");
    expect(
      rig.aws.requests.slice(from).filter(({ action, method }) => method !== "GET" && !action.startsWith("Describe")),
    ).toEqual([]);
  });

  test("refuses to delete while a control plane exists, even a stopped one", async () => {
    const { code, output } = await sweep(variables, "--delete");
    expect(output).toContain(`error: shop still has its control plane (${controlPlane} is stopped)`);
    expect(code).toBe(1);
    expect(await world.everything()).toEqual(before);
    await world.ec2.terminateInstances({ InstanceIds: [controlPlane] });
    before = without(before, [controlPlane]);
  });

  test.each([
    [{ aws_account_id: "111122223333" }, `the credentials are for account ${ACCOUNT}`],
    [{ aws_profile: "absent" }, "with the profile absent: CredentialsProviderError"],
  ])("refuses %j", async (edit, message) => {
    const { code, output } = await sweep({ ...variables, ...edit }, "--delete");
    expect(output).toContain(message);
    expect(output).not.toMatch(/^\s+at /m);
    expect(code).toBe(1);
    expect(await world.everything()).toEqual(before);
  });

  test("finishes after an interruption, over many pages, and leaves all else", async () => {
    rig.aws.shims.unshift(twoPerPage);
    refuse("DeleteTargetGroup", "ResourceInUse");
    const first = start(variables, "--delete");
    await first.until(/Waiting for target group/);
    expect((await first.interrupt()).ok).toBe(false);
    expect(first.output).toContain("Deleted load balancer k8s-shop-web");

    rig.aws.shims.shift();
    holdNamedGroups(world);
    refuse("DeleteSecurityGroup", "DependencyViolation", 1);
    refuse("DescribeTags", "TargetGroupNotFound", 1);
    const second = await sweep(variables, "--delete", "--timeout", "30");
    expect(second.output).toMatch(/Waiting for security group[^]*\n6 deleted\./);
    expect(second.code).toBe(0);

    const paged = rig.aws.requests.filter(({ params }) => params.NextToken ?? params.Marker);
    const lists = ["Instances", "LoadBalancers", "SecurityGroups", "TargetGroups", "Volumes", "Vpcs"];
    expect(paged.map(({ action }) => action)).toEqual(expect.arrayContaining(lists.map((name) => `Describe${name}`)));
    rig.aws.shims.splice(0, Infinity, ...usualShims);
    expect(await world.everything()).toEqual(without(before, ours.doomed));
    expect(await world.admitted(terraform.nodeGroup)).toEqual([terraform.nodeGroup]);
  });

  test("then finds nothing to delete", async () => {
    const { code, stdout } = await sweep(variables, "--delete");
    expect(stdout).toContain(`Keeping volume ${ours.volume}`);
    expect(stdout).toContain("Nothing to delete.");
    expect(code).toBe(0);
  });
});

describe("in a VPC of the cluster's own", () => {
  test("deletes what it can, and names what holds up the rest", async () => {
    const world = await new World(rig.aws).create({ Cluster: "solo" });
    const { doomed, groups } = await world.kubernetes("solo", (await world.terraform("solo")).nodeGroup);
    const database = await world.group("database", {});
    await world.admit(database, groups[1]);
    const before = await world.everything();
    refuse("DeleteNetworkInterface", "InvalidNetworkInterface.InUse");
    refuse("DeleteLaunchTemplate", "UnauthorizedOperation");

    const { code, output } = await sweep({ cluster_name: "solo" }, "--delete");
    expect(output.match(/^error: .*/gm)).toEqual([
      "error: Karpenter launch template karpenter.k8s.aws/solo (batch): UnauthorizedOperation said AWS",
      `error: network interface ${doomed.at(-1)}: InvalidNetworkInterface.InUse said AWS`,
      expect.stringContaining(`a rule of ${database}, which is not the cluster's, names it`),
      "error: 3 of 12 left; run this again once they can go",
    ]);
    expect(code).toBe(1);
    expect(await world.everything()).toEqual(without(before, without(doomed, [groups[1], ...doomed.slice(-2)])));
    expect(await world.admitted(database)).toEqual([groups[1]]);
  });

  test("waits for an instance to be terminated, until the timeout", async () => {
    const world = await new World(rig.aws).create({ Cluster: "slow" });
    const instance = await world.instance({ ...owned("slow"), "karpenter.sh/nodepool": "batch" });
    rig.aws.shims.unshift(async (request, next) => {
      const response = await next(request);
      return { ...response, body: response.body.toString().replaceAll(">terminated<", ">shutting-down<") };
    });
    const { code, output } = await sweep({ cluster_name: "slow" }, "--delete", "--timeout", "2");
    expect(output).toContain(`error: Karpenter instance ${instance} (batch): it is still shutting down`);
    expect(code).toBe(1);
  });
});

describe("with a file of another kind than the cluster that has its name", () => {
  const cluster_name = "twin";
  const FILES = {
    Talos: { cluster_name },
    EKS: { ...ON_EKS, cluster_name },
    hybrid: { ...HYBRID, cluster_name },
  };
  const node = (NodeType: string) => ({ Cluster: cluster_name, NodeType });
  let world: World;
  let doomed: string[];

  beforeAll(async () => {
    world = await new World(rig.aws).create({ Cluster: cluster_name });
    ({ doomed } = await world.kubernetes(cluster_name, (await world.terraform(cluster_name)).nodeGroup));
  });

  async function expectRefusal(files: (keyof typeof FILES)[], words: string) {
    const before = await world.everything();
    for (const file of files) {
      const { code, output } = await sweep(FILES[file], "--delete");
      expect([file, code, output]).toEqual([file, 1, expect.stringContaining(`error: twin still has ${words}`)]);
    }
    expect(await world.everything()).toEqual(before);
  }

  test.each<[string, Record<string, string>, (keyof typeof FILES)[], string]>([
    ["a control plane of Talos, Omni or talhelper", node("control-plane"), ["EKS", "hybrid"], "its control plane"],
    ["a worker that a cluster on premises has in AWS", node("worker"), ["Talos"], "nodes"],
    ["a node that another tool made", owned(cluster_name), ["EKS"], "nodes"],
  ])("refuses while there is %s", async (_, tags, files, part) => {
    const id = await world.instance(tags);
    await expectRefusal(files, `${part} (${id} is running)`).finally(() =>
      world.ec2.terminateInstances({ InstanceIds: [id] }),
    );
  });

  test("refuses while there is an empty pool", async () => {
    const LaunchTemplateName = await world.launchTemplate("twin-overflow", node("worker"));
    await expectRefusal(["Talos", "hybrid"], "pools (the launch template twin-overflow exists)").finally(() =>
      world.ec2.deleteLaunchTemplate({ LaunchTemplateName }),
    );
  });

  test("refuses while there is an EKS cluster", async () => {
    const eks = new EKS(rig.aws.config);
    await eks.createCluster({
      name: cluster_name,
      roleArn: `arn:aws:iam::${ACCOUNT}:role/eks`,
      resourcesVpcConfig: {},
    });
    await expectRefusal(["Talos", "EKS"], "its control plane (the EKS cluster is ACTIVE)").finally(() =>
      eks.deleteCluster({ name: cluster_name }),
    );
  });

  function denyEks() {
    const headers = { "x-amzn-errortype": "AccessDeniedException" };
    rig.aws.shims.unshift(async (request, next) =>
      request.service === "eks" ? { status: 403, headers, body: '{"message":"not authorized"}' } : next(request),
    );
  }

  test("finds an EKS cluster by its network interfaces, if it may not ask EKS", async () => {
    denyEks();
    const NetworkInterfaceId = await world.networkInterface({}, "Amazon EKS twin");
    await expectRefusal(["Talos"], `its control plane (${NetworkInterfaceId} belongs`).finally(() =>
      world.ec2.deleteNetworkInterface({ NetworkInterfaceId }),
    );
  });

  test("stops if the cluster is deployed again meanwhile", async () => {
    let launched: Promise<string> | undefined;
    rig.aws.shims.unshift(async (request, next) => {
      if (request.action === "DeleteLoadBalancer") await (launched ??= world.instance(node("control-plane")));
      return next(request);
    });
    const { code, output } = await sweep(FILES.EKS, "--delete");
    await world.ec2.terminateInstances({ InstanceIds: [(await launched)!] });
    expect([code, output]).toEqual([1, expect.stringContaining("so the sweep stopped")]);
    expect(output).not.toContain("Karpenter instance");
  });

  test("deletes from a hybrid file once none lives, with no permission on EKS", async () => {
    denyEks();
    await world.networkInterface({}, "Amazon EKS twin-2");
    const before = await world.everything();
    expect(await sweep(FILES.hybrid, "--delete")).toMatchObject({ code: 0 });
    expect(await world.everything()).toEqual(without(before, doomed));
  });
});
