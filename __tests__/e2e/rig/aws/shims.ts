/** Where moto differs from AWS. docs/testing.md lists these too. */
import { newerManagedPolicies } from "./managed-policies";
import { errorResponse, escapeXml } from "./errors";
import type { AwsRequest, Shim } from "./proxy";

/** A shim that changes the text of moto's successful answers to one action. */
const rewrite =
  (action: string, change: (body: string) => string): Shim =>
  async (request, next) => {
    const response = await next(request);
    if (request.action !== action || response.status !== 200) return response;
    return { ...response, body: change(response.body.toString()) };
  };

/** A shim for what moto forgets: it notes XML from a creating call, and puts it back after the id's element. */
function remember(
  creates: RegExp,
  describes: string,
  idElement: string,
  xml: (params: AwsRequest["params"]) => string,
) {
  const id = new RegExp(`<${idElement}>[^<]+</${idElement}>`, "g");
  const notes = new Map<string, string>();
  const restore = rewrite(describes, (body) => body.replace(id, (element) => element + (notes.get(element) ?? "")));
  const shim: Shim = async (request, next) => {
    const response = await restore(request, next);
    if (creates.test(request.action)) {
      for (const element of response.body.toString().match(id) ?? []) notes.set(element, xml(request.params));
    }
    return response;
  };
  return shim;
}

/** moto gives every image a root disk of 15 GiB. Talos's have 20. */
const imageRootDisk = rewrite("DescribeImages", (body) => body.replaceAll("<volumeSize>15<", "<volumeSize>20<"));

/** The provider takes moto's empty association for a public address. */
const noPublicAddress = rewrite("DescribeInstances", (body) => body.replaceAll("<association/>", ""));

/** moto gives a NAT gateway no availability mode, and the provider reads the address only of a zonal one. */
const zonalGateways = rewrite("DescribeNatGateways", (body) =>
  body.replaceAll("</natGatewayId>", "$&<availabilityMode>zonal</availabilityMode>"),
);

/** moto copies a launch template's own tags into its data. */
const templateTags = rewrite("DescribeLaunchTemplateVersions", (body) =>
  body.replace(/<item>\s*<resourceType>launch-template<[^]*?<\/tagSet>\s*<\/item>/g, ""),
);

/** moto adds spaces to a redrive policy, which the provider plans to take out again. */
const redrivePolicy = rewrite("GetQueueAttributes", (body) =>
  JSON.stringify(
    JSON.parse(body, (key, value) => (key === "RedrivePolicy" ? JSON.stringify(JSON.parse(value)) : value)),
  ),
);

/** moto drops the description of a rule whose source is a group or a prefix list. */
const ruleDescriptions = () =>
  remember(/^AuthorizeSecurityGroup/, "DescribeSecurityGroupRules", "securityGroupRuleId", (params) => {
    const text =
      params["IpPermissions.1.Groups.1.Description"] ?? params["IpPermissions.1.PrefixListIds.1.Description"];
    return text ? `<description>${escapeXml(text)}</description>` : "";
  });

/** moto drops an instance's hostname type. */
const hostnameType = () =>
  remember(/^RunInstances$/, "DescribeInstances", "instanceId", (params) => {
    const type = params["PrivateDnsNameOptions.HostnameType"];
    return type ? `<privateDnsNameOptions><hostnameType>${type}</hostnameType></privateDnsNameOptions>` : "";
  });

/** moto gives an instance's groups to its first interface, but not that interface's groups to the instance. */
const instanceGroups: Shim = (request, next) => {
  if (request.action !== "RunInstances") return next(request);
  const body = request.body.toString().replace(/(?<=^|&)NetworkInterface\.1\.(?=SecurityGroupId\.)/g, "");
  return next({ ...request, body: Buffer.from(body) });
};

/** moto parses requests with botocore, which checkov holds at a release older than this call. */
const capacityReservation: Shim = async (request, next) => {
  if (request.action !== "DescribeCapacityReservation") return next(request);
  const body = `<${request.action}Response><${request.action}Result/></${request.action}Response>`;
  return { status: 200, headers: {}, body };
};

/** moto drops the tags that come with a new bucket. */
const bucketTags: Shim = async (request, next) => {
  const response = await next(request);
  const tags = /<CreateBucketConfiguration[^]*<Tags>([^]*)<\/Tags>/.exec(request.body.toString())?.[1];
  if (request.service === "s3" && tags && response.status === 200) {
    const path = `${request.path.split("?")[0]}?tagging`;
    await next({ ...request, path, body: Buffer.from(`<Tagging><TagSet>${tags}</TagSet></Tagging>`) });
  }
  return response;
};

/** moto forgets much of a distribution's config, such as its origin access control, and makes up the rest. */
function distributionConfigs(): Shim {
  const CONFIG = /<DistributionConfig[ >][^]*<\/DistributionConfig>/;
  const configs = new Map<string, string>();
  return async (request, next) => {
    const response = await next(request);
    if (request.service !== "cloudfront") return response;
    const body = response.body.toString();
    const id = /\/distribution\/(\w+)/.exec(request.path)?.[1] ?? /<Id>(\w+)</.exec(body)?.[1] ?? "";
    const sent = CONFIG.exec(request.body.toString())?.[0];
    // CloudFront returns the origin groups even where none were sent, and the provider counts on it.
    const groups = sent?.includes("<OriginGroups>") ? "" : "<OriginGroups><Quantity>0</Quantity></OriginGroups>";
    if (sent) configs.set(id, sent.replace("</Origins>", `</Origins>${groups}`));
    return { ...response, body: body.replace(CONFIG, (own) => configs.get(id) ?? own) };
  };
}

/** moto answers 500 when it crashes or lacks a call, and the AWS provider would retry that for most of an hour. */
const failFast: Shim = async (request, next) => {
  const response = await next(request);
  if (response.status !== 500) return response;
  const message = `moto cannot handle ${request.service} ${request.action || request.path}; see rig.aws.log`;
  return errorResponse(request, 400, "MotoFailure", message);
};

export const createShims = (): Shim[] => [
  imageRootDisk,
  noPublicAddress,
  zonalGateways,
  templateTags,
  redrivePolicy,
  ruleDescriptions(),
  hostnameType(),
  instanceGroups,
  capacityReservation,
  bucketTags,
  distributionConfigs(),
  newerManagedPolicies(),
  failFast,
];
