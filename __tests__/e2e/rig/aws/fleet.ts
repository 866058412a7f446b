import { EC2, type _InstanceType, type ResourceType } from "@aws-sdk/client-ec2";
import { randomUUID } from "node:crypto";
import { fleetOverrides, launchTemplate, tagSpecifications } from "./ec2-params";
import { errorResponse } from "./errors";
import type { Moto } from "./moto";
import type { Shim } from "./proxy";

/** moto has no prices, so the cheapest type is taken to be the smallest, with a vCPU worth 8 GiB. */
async function smallest(ec2: EC2, types: _InstanceType[]) {
  const { InstanceTypes } = await ec2.describeInstanceTypes({ InstanceTypes: types });
  const sizes = new Map(
    InstanceTypes!.map((type) => [
      type.InstanceType,
      type.VCpuInfo!.DefaultVCpus! * 8192 + type.MemoryInfo!.SizeInMiB!,
    ]),
  );
  return types.reduce((best, type) => (sizes.get(type)! < sizes.get(best)! ? type : best));
}

/** Emulates an instant fleet. moto's own spreads over the types, and drops the template's security groups. */
export const instantFleet =
  (moto: Moto): Shim =>
  async (request, next) => {
    if (request.action !== "CreateFleet") return next(request);
    const { params } = request;
    if (params.DryRun === "true") return errorResponse(request, 412, "DryRunOperation", "Request would have succeeded");
    const ec2 = new EC2(moto.config);
    const overrides = fleetOverrides(params);
    const InstanceType = await smallest(ec2, [...new Set(overrides.map((each) => each.InstanceType))]);
    const { template, SubnetId, AvailabilityZone, ImageId } = overrides.find((o) => o.InstanceType === InstanceType)!;
    const { id, data } = await launchTemplate(moto, template);
    const lifecycle = params["TargetCapacitySpecification.DefaultTargetCapacityType"];
    const count = Number(params["TargetCapacitySpecification.TotalTargetCapacity"]);
    const { Instances } = await ec2.runInstances({
      ...{
        LaunchTemplate: { LaunchTemplateId: id },
        InstanceType,
        SubnetId,
        ImageId,
        MinCount: count,
        MaxCount: count,
      },
      UserData: data.UserData,
      SecurityGroupIds: data.SecurityGroupIds ?? data.NetworkInterfaces![0]!.Groups,
      InstanceMarketOptions: lifecycle === "spot" ? { MarketType: "spot" } : undefined,
      TagSpecifications: Object.entries(tagSpecifications(params))
        .filter(([kind]) => kind !== "fleet")
        .map(([kind, Tags]) => ({ ResourceType: kind as ResourceType, Tags })),
    });
    const xml = (fields: Record<string, string>) =>
      Object.entries(fields)
        .map(([name, value]) => `<${name}>${value}</${name}>`)
        .join("");
    const item = xml({
      lifecycle,
      instanceType: InstanceType,
      instanceIds: Instances!.map(({ InstanceId }) => xml({ item: InstanceId! })).join(""),
      launchTemplateAndOverrides: xml({
        launchTemplateSpecification: xml({ launchTemplateId: id }),
        overrides: xml({
          ...{ instanceType: InstanceType, imageId: ImageId },
          ...{ subnetId: SubnetId, availabilityZone: AvailabilityZone },
        }),
      }),
    });
    const fleet = xml({ fleetId: `fleet-${randomUUID()}`, fleetInstanceSet: xml({ item }) });
    return { status: 200, headers: {}, body: xml({ CreateFleetResponse: fleet }) };
  };
