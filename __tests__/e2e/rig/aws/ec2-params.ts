/** Reads the form fields of EC2's query API, in which lists are numbered from 1. */
import { EC2 } from "@aws-sdk/client-ec2";
import type { Moto } from "./moto";
import type { AwsRequest } from "./proxy";

type Params = AwsRequest["params"];

/** The items of the list `name`: each a value, or its own fields. */
export function listed(params: Params, name: string): any[] {
  const items: any[] = [];
  for (const [key, value] of Object.entries(params)) {
    if (!key.startsWith(`${name}.`)) continue;
    const [number, ...field] = key.slice(name.length + 1).split(".");
    const index = Number(number) - 1;
    items[index] = field.length > 0 ? { ...items[index], [field.join(".")]: value } : value;
  }
  return items;
}

/** The tags of a creating call, by resource type. */
export const tagSpecifications = (params: Params): Record<string, { Key: string; Value: string }[]> =>
  Object.fromEntries(listed(params, "TagSpecification").map((each) => [each.ResourceType, listed(each, "Tag")]));

/** What a CreateFleet may launch, in the request's order. */
export const fleetOverrides = (params: Params): Params[] =>
  listed(params, "LaunchTemplateConfigs").flatMap((config) =>
    listed(config, "Overrides").map((override) => ({
      ...override,
      template: config["LaunchTemplateSpecification.LaunchTemplateName"],
    })),
  );

/** A launch template's latest version, by its name or id. */
export async function launchTemplate(moto: Moto, nameOrId: string) {
  const ec2 = new EC2(moto.config);
  const filter = nameOrId.startsWith("lt-") ? { LaunchTemplateIds: [nameOrId] } : { LaunchTemplateNames: [nameOrId] };
  const { LaunchTemplateId: id, Tags: tags } = (await ec2.describeLaunchTemplates(filter)).LaunchTemplates![0]!;
  const { LaunchTemplateVersions } = await ec2.describeLaunchTemplateVersions({ LaunchTemplateId: id });
  return { id: id!, tags, data: LaunchTemplateVersions!.at(-1)!.LaunchTemplateData! };
}
