/** The checks that AWS makes for a call, after the Service Authorization Reference. */
import { AutoScaling } from "@aws-sdk/client-auto-scaling";
import { EC2 } from "@aws-sdk/client-ec2";
import { SQS } from "@aws-sdk/client-sqs";
import type { IamRequest } from "../../../../support/iam";
import { fleetOverrides, launchTemplate, listed, tagSpecifications } from "../ec2-params";
import type { Moto } from "../moto";
import type { AwsRequest } from "../proxy";
import { useKey, useVolumeKey } from "./implied";

export type Tags = { Key?: string; Value?: string }[];

/** Tags as the JSON APIs have them: a map, or a list with either pair of names. */
export const tagList = (tags: Record<string, string> | Record<string, string>[] = []): Tags =>
  Array.isArray(tags)
    ? tags.map((tag) => ({ Key: tag.Key ?? tag.TagKey, Value: tag.Value ?? tag.TagValue }))
    : Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));

export const tagKeys = (kind: "Request" | "Resource", tags: Tags = []) => ({
  ...Object.fromEntries(tags.map(({ Key, Value }) => [`aws:${kind}Tag/${Key}`, Value!])),
  ...(kind === "Request" && tags.length > 0 && { "aws:TagKeys": tags.map(({ Key }) => Key!) }),
});

export const ec2Arn = (moto: Moto, resource: string, account = moto.account) =>
  `arn:aws:ec2:${moto.region}:${account}:${resource}`;

/** Checks of `action` on instances, which carry their tags. */
async function onInstances(moto: Moto, action: string, ids: string[], context = {}): Promise<IamRequest[]> {
  const { Reservations } = await new EC2(moto.config).describeInstances({ InstanceIds: ids });
  return Reservations!
    .flatMap(({ Instances }) => Instances!)
    .map(({ InstanceId, Tags }) => ({
      action,
      resource: ec2Arn(moto, `instance/${InstanceId}`),
      context: { ...context, ...tagKeys("Resource", Tags) },
    }));
}

/** A call that creates resources is checked on each kind, and as CreateTags on each kind that it tags. */
function creating(moto: Moto, { action, params }: AwsRequest, kinds: string[], inherited: Record<string, Tags> = {}) {
  const tagsByKind = { ...inherited, ...tagSpecifications(params) };
  return kinds.flatMap((kind): IamRequest[] => {
    const [resource, context] = [ec2Arn(moto, `${kind}/new`), tagKeys("Request", tagsByKind[kind])];
    const tagging = { action: "ec2:CreateTags", resource, context: { ...context, "ec2:CreateAction": action } };
    const verb = action === "CreateFleet" && !["fleet", "instance", "volume"].includes(kind) ? "RunInstances" : action;
    return [{ action: `ec2:${verb}`, resource, context }, ...(tagsByKind[kind] ? [tagging] : [])];
  });
}

/** A fleet launches with its caller's permission to run instances. */
async function launching(moto: Moto, request: AwsRequest): Promise<IamRequest[]> {
  const { action, params } = request;
  const fleet = action === "CreateFleet";
  const choices = fleet
    ? fleetOverrides(params)
    : [{ template: params["LaunchTemplate.LaunchTemplateName"], SubnetId: params["NetworkInterface.1.SubnetId"] }];
  const found: IamRequest[] = [];
  for (const name of new Set(choices.map(({ template }) => template))) {
    const { id, tags, data } = await launchTemplate(moto, name);
    const inherited = Object.fromEntries((data.TagSpecifications ?? []).map((each) => [each.ResourceType, each.Tags]));
    const groups = data.SecurityGroupIds ?? data.NetworkInterfaces?.[0]?.Groups ?? [];
    const used = [
      { resource: ec2Arn(moto, `launch-template/${id}`), context: tagKeys("Resource", tags) },
      { resource: ec2Arn(moto, `image/${data.ImageId}`, "") },
      ...choices.map(({ SubnetId = params.SubnetId }) => ({ resource: ec2Arn(moto, `subnet/${SubnetId}`) })),
    ];
    const role = await moto.iam.roleOfProfile(data.IamInstanceProfile!.Name!);
    found.push(
      ...used.flatMap((each) => [action, "RunInstances"].map((verb) => ({ action: `ec2:${verb}`, ...each }))),
      ...groups.map((group) => ({ action: "ec2:RunInstances", resource: ec2Arn(moto, `security-group/${group}`) })),
      ...creating(moto, request, [...(fleet ? ["fleet"] : []), "instance", "volume", "network-interface"], inherited),
      { action: "iam:PassRole", resource: role, context: { "iam:PassedToService": "ec2.amazonaws.com" } },
      ...useVolumeKey(data.BlockDeviceMappings?.[0]?.Ebs?.KmsKeyId, moto.region),
    );
  }
  return found;
}

async function onGroup(moto: Moto, action: string, { AutoScalingGroupName, InstanceId }: AwsRequest["params"]) {
  const { AutoScalingGroups } = await new AutoScaling(moto.config).describeAutoScalingGroups({});
  const group = AutoScalingGroups!.find(
    (each) =>
      each.AutoScalingGroupName === AutoScalingGroupName ||
      each.Instances!.some((member) => member.InstanceId === InstanceId),
  );
  return group ? [{ action, resource: group.AutoScalingGroupARN!, context: tagKeys("Resource", group.Tags) }] : [];
}

const S3_VERBS: Record<string, string> = {
  GET: "GetObject",
  PUT: "PutObject",
  POST: "PutObject",
  DELETE: "DeleteObject",
};

/** Throws for a call whose checks are not known here, so that none passes unchecked. */
export async function authorizationsOf(moto: Moto, request: AwsRequest): Promise<IamRequest[]> {
  const { service, params, path } = request;
  const { region, account } = moto;
  const action = `${service}:${request.action}`;
  const on = (resource: string, as = action) => [{ action: as, resource }];
  if (service === "eks") {
    const [, cluster, group] = /^\/clusters\/([^/]+)(?:\/node-groups\/([^/]+))?$/.exec(path) ?? [];
    const arn = `arn:aws:eks:${region}:${account}:`;
    if (group) return on(`${arn}nodegroup/${cluster}/${group}/id`, "eks:DescribeNodegroup");
    if (cluster) return on(`${arn}cluster/${cluster}`, "eks:DescribeCluster");
  }
  if (service === "s3") {
    const { pathname, searchParams } = new URL(path, "http://127.0.0.1");
    const isObject = /^\/[^/]+\/./.test(pathname);
    const verb =
      searchParams.has("uploadId") && request.method === "DELETE" ? "AbortMultipartUpload" : S3_VERBS[request.method];
    if (isObject || request.method === "GET")
      return on(
        `arn:aws:s3:::${decodeURIComponent(pathname).replace(/^\/|\/$/g, "")}`,
        `s3:${isObject ? verb : "ListBucket"}`,
      );
  }
  if (service === "sqs") {
    const { QueueUrl, QueueName = QueueUrl.split("/").at(-1) } = params;
    const read = request.action === "ReceiveMessage" && { QueueUrl, AttributeNames: ["All" as const] };
    const key = read ? (await new SQS(moto.config).getQueueAttributes(read)).Attributes!.KmsMasterKeyId : undefined;
    return [...on(`arn:aws:sqs:${region}:${account}:${QueueName}`), ...useKey(key, ["Decrypt"], `sqs.${region}`)];
  }
  switch (action) {
    case "ssm:GetParameter":
      return on(`arn:aws:ssm:${region}::parameter${params.Name}`);
    case "iam:GetInstanceProfile":
      return on(`arn:aws:iam::${account}:instance-profile/${params.InstanceProfileName}`);
    case "autoscaling:SetDesiredCapacity":
    case "autoscaling:TerminateInstanceInAutoScalingGroup":
      return onGroup(moto, action, params);
    case "ec2:CreateFleet":
    case "ec2:RunInstances":
      return launching(moto, request);
    case "ec2:CreateLaunchTemplate":
      return creating(moto, request, ["launch-template"]);
    case "ec2:CreateVolume":
      return [...creating(moto, request, ["volume"]), ...useVolumeKey(params.KmsKeyId, region)];
    case "ec2:DeleteVolume": {
      const [volume] = (await new EC2(moto.config).describeVolumes({ VolumeIds: [params.VolumeId] })).Volumes!;
      return [
        { action, resource: ec2Arn(moto, `volume/${params.VolumeId}`), context: tagKeys("Resource", volume!.Tags) },
      ];
    }
    case "ec2:DeleteLaunchTemplate": {
      const { id, tags } = await launchTemplate(moto, params.LaunchTemplateName ?? params.LaunchTemplateId);
      return [{ action, resource: ec2Arn(moto, `launch-template/${id}`), context: tagKeys("Resource", tags) }];
    }
    case "ec2:TerminateInstances":
      return onInstances(moto, action, listed(params, "InstanceId"));
    case "ec2:CreateTags":
      return onInstances(moto, action, listed(params, "ResourceId"), tagKeys("Request", listed(params, "Tag")));
  }
  // The calls that name no resource.
  if (/^(ec2|autoscaling|elasticloadbalancing):Describe|^iam:List|^pricing:/.test(action)) return on("*");
  throw new Error(`The rig does not know how AWS authorizes ${action || path}.`);
}
