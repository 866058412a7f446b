/** The checks of the services whose calls are told by their method and path: S3, EKS and CloudFront. */
import type { IamRequest } from "../../../../../support/iam";
import type { Moto } from "../../moto";
import { matchRoute, type AwsRequest } from "../../proxy";
import { tagKeys, tagList } from "../authorizations";
import { launchChecks } from "./ec2";
import { passRole, useKey } from "../implied";

/** By a bucket's subresource, its setting. Deleting a setting needs the permission to put it, unless it is the policy. */
const BUCKET_SETTINGS: Record<string, string> = {
  accelerate: "AccelerateConfiguration",
  acl: "BucketAcl",
  cors: "BucketCORS",
  encryption: "EncryptionConfiguration",
  lifecycle: "LifecycleConfiguration",
  logging: "BucketLogging",
  "object-lock": "BucketObjectLockConfiguration",
  policy: "BucketPolicy",
  publicAccessBlock: "BucketPublicAccessBlock",
  replication: "ReplicationConfiguration",
  requestPayment: "BucketRequestPayment",
  tagging: "BucketTagging",
  versioning: "BucketVersioning",
  website: "BucketWebsite",
};

const VERBS: Record<string, string> = { GET: "Get", HEAD: "Get", PUT: "Put", DELETE: "Delete" };

function bucketActions({ method, body }: AwsRequest, query: URLSearchParams) {
  const setting = [...query.keys()].flatMap((name) => BUCKET_SETTINGS[name] ?? [])[0];
  if (setting) return [`${method === "DELETE" && setting !== "BucketPolicy" ? "Put" : VERBS[method]}${setting}`];
  if (method === "PUT") return ["CreateBucket", ...(body.includes("<Tags>") ? ["TagResource"] : [])];
  return [method === "DELETE" ? "DeleteBucket" : query.has("versions") ? "ListBucketVersions" : "ListBucket"];
}

export function s3Checks(moto: Moto, request: AwsRequest): IamRequest[] {
  const { pathname, searchParams: query } = new URL(request.path, "http://127.0.0.1");
  const [path, { method, headers }] = [decodeURIComponent(pathname).replace(/^\/|\/$/g, ""), request];
  const on = (resource: string, names: string[]) => names.map((name) => ({ action: `s3:${name}`, resource }));
  const [, tagged] = path.split("v20180820/tags/");
  if (tagged) return on(tagged, [{ GET: "ListTagsForResource", POST: "TagResource" }[method] ?? "UntagResource"]);
  const arn = `arn:aws:s3:::${path}`;
  if (query.has("delete")) return on(`${arn}/any`, ["DeleteObject", "DeleteObjectVersion"]);
  if (!path.includes("/")) return on(arn, bucketActions(request, query));
  const name = `${VERBS[method]}Object${query.has("versionId") ? "Version" : ""}${query.has("tagging") ? "Tagging" : ""}`;
  const key = headers["x-amz-server-side-encryption-aws-kms-key-id"]?.toString();
  return [
    ...on(arn, [name, ...(headers["x-amz-tagging"] ? ["PutObjectTagging"] : [])]),
    ...useKey(key, ["GenerateDataKey"], `s3.${moto.region}`),
  ];
}

function route<T>(routes: Record<string, T>, request: AwsRequest) {
  const found = matchRoute(routes, request);
  if (!found) throw new Error(`The rig does not know how AWS authorizes ${request.method} ${request.path}.`);
  return found;
}

/** Each call's action, and the kind of resource that it is checked on. */
const EKS: Record<string, [name: string, kind?: string]> = {
  "GET /addons/supported-versions": ["DescribeAddonVersions"],
  "GET /cluster-versions": ["DescribeClusterVersions"],
  "GET /clusters": ["ListClusters"],
  "POST /clusters": ["CreateCluster"],
  "GET /clusters/*": ["DescribeCluster", "cluster"],
  "DELETE /clusters/*": ["DeleteCluster", "cluster"],
  "POST /clusters/*/update-config": ["UpdateClusterConfig", "cluster"],
  "POST /clusters/*/updates": ["UpdateClusterVersion", "cluster"],
  "GET /clusters/*/updates/*": ["DescribeUpdate", "cluster"],
  "POST /clusters/*/addons": ["CreateAddon", "cluster"],
  "GET /clusters/*/addons/*": ["DescribeAddon", "addon"],
  "POST /clusters/*/addons/*/update": ["UpdateAddon", "addon"],
  "DELETE /clusters/*/addons/*": ["DeleteAddon", "addon"],
  "GET /clusters/*/node-groups": ["ListNodegroups", "cluster"],
  "POST /clusters/*/node-groups": ["CreateNodegroup", "cluster"],
  "GET /clusters/*/node-groups/*": ["DescribeNodegroup", "nodegroup"],
  "POST /clusters/*/node-groups/*/update-config": ["UpdateNodegroupConfig", "nodegroup"],
  "POST /clusters/*/node-groups/*/update-version": ["UpdateNodegroupVersion", "nodegroup"],
  "DELETE /clusters/*/node-groups/*": ["DeleteNodegroup", "nodegroup"],
  "POST /clusters/*/access-entries": ["CreateAccessEntry", "cluster"],
  "GET /clusters/*/access-entries/*": ["DescribeAccessEntry", "access-entry"],
  "DELETE /clusters/*/access-entries/*": ["DeleteAccessEntry", "access-entry"],
  "GET /clusters/*/access-entries/*/access-policies": ["ListAssociatedAccessPolicies", "access-entry"],
  "POST /clusters/*/access-entries/*/access-policies": ["AssociateAccessPolicy", "access-entry"],
  "DELETE /clusters/*/access-entries/*/access-policies/*": ["DisassociateAccessPolicy", "access-entry"],
  "POST /clusters/*/pod-identity-associations": ["CreatePodIdentityAssociation", "cluster"],
  "GET /clusters/*/pod-identity-associations/*": ["DescribePodIdentityAssociation", "podidentityassociation"],
  "DELETE /clusters/*/pod-identity-associations/*": ["DeletePodIdentityAssociation", "podidentityassociation"],
  "POST /clusters/*/identity-provider-configs/associate": ["AssociateIdentityProviderConfig", "cluster"],
  "POST /clusters/*/identity-provider-configs/describe": ["DescribeIdentityProviderConfig", "identityproviderconfig"],
  "POST /clusters/*/identity-provider-configs/disassociate": [
    "DisassociateIdentityProviderConfig",
    "identityproviderconfig",
  ],
};

/** What follows the cluster's name in the ARN of each kind. No policy can foresee these parts. */
const EKS_TAILS: Record<string, string> = {
  cluster: "",
  addon: "/name/id",
  nodegroup: "/name/id",
  "access-entry": "/role/account/name/id",
  podidentityassociation: "/id",
  identityproviderconfig: "/oidc/name/id",
};

export async function eksChecks(moto: Moto, request: AwsRequest): Promise<IamRequest[]> {
  const { params } = request;
  const [[name, kind], cluster = params.name] = route(EKS, request);
  const arn = (of: string) => `arn:aws:eks:${moto.region}:${moto.account}:${of}/${cluster}${EKS_TAILS[of]}`;
  const context = tagKeys("Request", tagList(params.tags));
  const identities: { roleArn: string }[] = params.podIdentityAssociations ?? [];
  const key = params.encryptionConfig?.[0].provider.keyArn;
  return [
    { action: `eks:${name}`, resource: kind ? arn(kind) : "*", context },
    ...(params.tags ? [{ action: "eks:TagResource", resource: arn("cluster"), context }] : []),
    ...[params.roleArn, params.nodeRole, ...identities.map(({ roleArn }) => roleArn)].flatMap(passRole),
    ...identities.map(() => ({ action: "eks:CreatePodIdentityAssociation", resource: arn("cluster") })),
    ...(params.launchTemplate ? await launchChecks(moto, params.launchTemplate.id, params.subnets ?? []) : []),
    ...(key ? ["CreateGrant", "DescribeKey"].map((each) => ({ action: `kms:${each}`, resource: key })) : []),
  ];
}

const CLOUDFRONT: Record<string, [name: string, kind?: string]> = {
  "POST /*/origin-access-control": ["CreateOriginAccessControl"],
  "GET /*/origin-access-control/*": ["GetOriginAccessControl", "origin-access-control"],
  "DELETE /*/origin-access-control/*": ["DeleteOriginAccessControl", "origin-access-control"],
  "POST /*/distribution": ["CreateDistribution"],
  "GET /*/distribution/*": ["GetDistribution", "distribution"],
  "GET /*/distribution/*/config": ["GetDistributionConfig", "distribution"],
  "PUT /*/distribution/*/config": ["UpdateDistribution", "distribution"],
  "DELETE /*/distribution/*": ["DeleteDistribution", "distribution"],
  "GET /*/tagging": ["ListTagsForResource", "distribution"],
};

const xmlTags = (xml: string) =>
  [...xml.matchAll(/<Key>(.*?)<\/Key>\s*<Value>(.*?)<\/Value>/g)].map(([, Key, Value]) => ({ Key, Value }));

export async function cloudFrontChecks(moto: Moto, request: AwsRequest): Promise<IamRequest[]> {
  const [[name, kind], version, id = "any"] = route(CLOUDFRONT, request);
  const arn = (of: string) => `arn:aws:cloudfront::${moto.account}:${of}/${id}`;
  const resource = kind ? arn(kind) : "*";
  // moto's ARN for a distribution lacks the empty region.
  const query = `Resource=${resource.replace("::", ":")}`;
  const tags = kind ? await moto.callRest("cloudfront", `/${version}/tagging?${query}`) : "";
  const given = xmlTags(request.body.toString());
  const tagging = {
    action: "cloudfront:TagResource",
    resource: arn("distribution"),
    context: tagKeys("Request", given),
  };
  return [
    { action: `cloudfront:${name}`, resource, context: tagKeys("Resource", xmlTags(tags)) },
    ...(given.length > 0 ? [tagging] : []),
  ];
}
