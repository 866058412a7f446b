import { EC2 } from "@aws-sdk/client-ec2";
import type { Moto } from "./moto";

/** Makes a VPC with a NAT gateway, as someone else's, and gives the value of `existing_vpc` that names it. */
export async function createExistingVpc(moto: Moto, zones: string[]) {
  const ec2 = new EC2(moto.config);
  const VpcId = (await ec2.createVpc({ CidrBlock: "10.0.0.0/16" })).Vpc!.VpcId!;
  const subnets = (first: number) =>
    Promise.all(
      zones.map(async (AvailabilityZone, index) => {
        const { Subnet } = await ec2.createSubnet({ VpcId, AvailabilityZone, CidrBlock: `10.0.${first + index}.0/24` });
        return Subnet!.SubnetId!;
      }),
    );
  const vpc = { vpc_id: VpcId, private_subnet_ids: await subnets(0), public_subnet_ids: await subnets(128) };
  const { AllocationId } = await ec2.allocateAddress({ Domain: "vpc" });
  await ec2.createNatGateway({ SubnetId: vpc.public_subnet_ids[0], AllocationId });
  return vpc;
}
