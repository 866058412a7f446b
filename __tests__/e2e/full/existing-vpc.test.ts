import { EC2 } from "@aws-sdk/client-ec2";
import { describeUpstream } from "../../support/upstream";
import { AWS } from "../../support/variables";
import { configDocuments, must, provideExistingVpc, Rig, validateConfig } from "../rig";
import { setDefaultsVersion } from "../support/older-cluster";

const PLAIN = "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba";
const SIDERO_AMI = "10e276a06c1f86b182757a962258ac00655d3425e5957f617bdc82f06894e39b";
const RULE = "aws_vpc_security_group_ingress_rule.network_sg_load-balancer_kubernetes-api_from_nodes-behind-NAT";

const VARIABLES = {
  ...AWS,
  availability_zones: ["eu-west-1a"],
  existing_vpc: {
    vpc_id: "vpc-0000aaaa",
    private_subnet_ids: ["subnet-0000000a"],
    public_subnet_ids: ["subnet-0000000b"],
  },
  control_plane_count: 1,
  worker_count: 0,
  autoscaler: "karpenter",
  worker_pools: { p: { instance_categories: ["m"], limits: { cpu: 10 } } },
};

const xml = (fields: Record<string, string>) =>
  Object.entries(fields)
    .map(([name, value]) => `<${name}>${value}</${name}>`)
    .join("");

describeUpstream("Talos in an existing VPC", () => {
  let rig: Rig;
  let gateway: Record<string, string> | undefined;

  /** moto has one address for a gateway, and no regional ones. */
  function describeGatewayAs(fields: Record<string, string>, addresses: Record<string, string>[]) {
    const natGatewayAddressSet = addresses.map((address) => xml({ item: xml(address) })).join("");
    gateway = {
      natGatewayId: "nat-1",
      state: "available",
      connectivityType: "public",
      ...fields,
      natGatewayAddressSet,
    };
  }

  async function admitted() {
    const { error, json, output } = await rig.plan([`-target=${RULE}`]);
    const rules = (json.resource_changes ?? []).filter(({ address }: any) => address.startsWith(RULE));
    const ranges = Object.fromEntries(rules.map(({ index, change }: any) => [index, change.after.cidr_ipv4]));
    return { error, ranges, output: output.replace(/\s+/g, " ") };
  }

  beforeAll(async () => {
    rig = await Rig.start({ name: "shared", variables: JSON.stringify(VARIABLES) });
    await provideExistingVpc(rig);
    rig.aws.shims.unshift(async (request, next) => {
      if (!gateway || request.action !== "DescribeNatGateways") return next(request);
      const body = xml({ DescribeNatGatewaysResponse: xml({ natGatewaySet: xml({ item: xml(gateway) }) }) });
      return { status: 200, headers: {}, body };
    });
  });
  afterEach(() => (gateway = undefined));
  afterAll(() => rig?.stop());

  test("the load balancer admits a NAT gateway's secondary address, and its primary under the gateway's id", async () => {
    const { AllocationId, PublicIp } = await new EC2(rig.aws.config).allocateAddress({ Domain: "vpc" });
    describeGatewayAs({ availabilityMode: "zonal" }, [
      { allocationId: "eipalloc-1", publicIp: "198.51.100.1", isPrimary: "true" },
      { allocationId: AllocationId!, publicIp: PublicIp!, isPrimary: "false" },
    ]);
    const { error, ranges } = await admitted();
    expect([error, ranges]).toEqual([undefined, { "nat-1": "198.51.100.1/32", [AllocationId!]: `${PublicIp}/32` }]);
  });

  const regional = [1, 2].map((n) => ({
    allocationId: `eipalloc-${n}`,
    publicIp: `198.51.100.${n}`,
    availabilityZone: "eu-west-1a",
    status: "succeeded",
  }));

  test("it admits every address of a regional gateway that has fixed ones", async () => {
    describeGatewayAs(
      { availabilityMode: "regional", autoProvisionZones: "disabled", autoScalingIps: "disabled" },
      regional,
    );
    const { error, ranges } = await admitted();
    expect([error, ranges]).toEqual([undefined, { "eipalloc-1": "198.51.100.1/32", "eipalloc-2": "198.51.100.2/32" }]);
  });

  test("a regional gateway that adds addresses by itself fails the plan, which asks for egress_cidrs", async () => {
    describeGatewayAs(
      { availabilityMode: "regional", autoProvisionZones: "enabled", autoScalingIps: "enabled" },
      regional,
    );
    expect((await admitted()).error).toMatch(/nat-1 is a regional NAT gateway.*existing_vpc\.egress_cidrs/);
  });

  test("private gateways alone give a warning", async () => {
    describeGatewayAs({ availabilityMode: "zonal", connectivityType: "private" }, [{ privateIp: "10.0.0.9" }]);
    const { error, output } = await rig.plan();
    expect(error).toBeUndefined();
    expect(output.replace(/\s+/g, " ")).toContain("has only private NAT gateways");
  });

  test("a list of only the extension in Sidero's AMI boots that AMI, unless an image was imported for it", async () => {
    const ec2 = new EC2(rig.aws.config);
    const plannedImage = async (root_volume_size: number) => {
      const edit = { talos_extensions: ["siderolabs/ecr-credential-provider"], root_volume_size };
      const { error, json } = await rig.planEdit(edit);
      return error ?? json.planned_values.outputs.talos_ami_id.value;
    };
    const Filters = [{ Name: "name", Values: ["talos-v1.12.11-eu-west-1-amd64"] }];
    expect(await plannedImage(20)).toBe((await ec2.describeImages({ Filters })).Images![0]!.ImageId);
    const { ImageId } = await ec2.registerImage({ Name: `talos-v1.12.11-${SIDERO_AMI}-amd64` });
    expect(await plannedImage(15)).toBe(ImageId);
  });

  describe("the machine configs", () => {
    const DATA = "data.talos_machine_configuration";

    async function configs(defaults: number | null) {
      await setDefaultsVersion(rig, defaults);
      await rig.apply([`-target=${DATA}.talos_node`, `-target=${DATA}.talos_pool_p`]);
      const { resources } = JSON.parse((await must(rig.terraform(["state", "pull"]))).stdout);
      const read = (id: string) => {
        const text = resources.find(({ name }: any) => name === id).instances[0].attributes.machine_configuration;
        const documents = configDocuments(text) as any[];
        const dhcp = documents.filter(({ kind }) => kind === "DHCPv4Config");
        return { text, dhcp, schematic: /installer\/(\w+):/.exec(documents[0].machine.install.image)![1] };
      };
      return { node: read("talos_node"), pool: read("talos_pool_p") };
    }

    test("of an older cluster rename no node, and keep the user data of Karpenter's", async () => {
      expect(await configs(null)).toMatchObject({
        node: { dhcp: [], schematic: SIDERO_AMI },
        pool: { dhcp: [], schematic: PLAIN },
      });
    });

    test("of a new cluster take the host name from the instance metadata", async () => {
      for (const { text, dhcp } of Object.values(await configs(2))) {
        expect(dhcp).toMatchObject([{ name: "eth0", ignoreHostname: true }]);
        await validateConfig(text, "cloud");
      }
    });
  });
});
