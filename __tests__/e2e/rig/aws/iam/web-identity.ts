/** Emulates what CloudFront and STS do with an issuer. moto serves no distribution, and takes any token. */
import { IAM } from "@aws-sdk/client-iam";
import { S3 } from "@aws-sdk/client-s3";
import { createPublicKey, verify } from "node:crypto";
import { admits } from "../../../../support/iam";
import type { Values } from "../../stand-in/values";
import { errorResponse } from "../errors";
import type { Moto } from "../moto";
import type { Shim } from "../proxy";

/** The document at a URL of a distribution, if its bucket's policy lets CloudFront read it. */
export async function published(moto: Moto, url: string): Promise<Values> {
  const { hostname, pathname } = new URL(url);
  const summaries = (await moto.callRest("cloudfront", "/2020-05-31/distribution")).split("<DistributionSummary>");
  const summary = summaries.find((text) => text.includes(`<DomainName>${hostname}<`));
  if (!summary) throw new Error(`No distribution serves ${hostname}.`);
  const config = await moto.callRest("cloudfront", `/2020-05-31/distribution/${/<Id>(\w+)/.exec(summary)![1]}`);
  if (!/<OriginAccessControlId>\w/.test(config)) throw new Error(`${url} answers 403, as CloudFront does not sign.`);
  const Bucket = /<DomainName>([^<]+?)\.s3\./.exec(summary)![1];
  const s3 = new S3(moto.config);
  const request = {
    action: "s3:GetObject",
    resource: `arn:aws:s3:::${Bucket}${pathname}`,
    context: { "aws:SourceArn": /<ARN>([^<]+)/.exec(summary)![1]!, "aws:SecureTransport": "true" },
  };
  const policy = JSON.parse((await s3.getBucketPolicy({ Bucket })).Policy!);
  if (!(await admits(policy, "cloudfront.amazonaws.com", request, moto.account)))
    throw new Error(`${url} answers 403.`);
  return JSON.parse(await (await s3.getObject({ Bucket, Key: pathname.slice(1) })).Body!.transformToString());
}

/** The claims of a token whose signature holds against the documents that its issuer publishes. */
export async function verifiedClaims(moto: Moto, token: string): Promise<Values> {
  const [head = "", body = "", signature = ""] = token.split(".");
  const [header, claims] = [head, body].map((part) => JSON.parse(Buffer.from(part, "base64url").toString()));
  const discovery = await published(moto, `${claims.iss}/.well-known/openid-configuration`);
  const key = (await published(moto, discovery.jwks_uri)).keys.find(({ kid }: Values) => kid === header.kid);
  const holds =
    discovery.issuer === claims.iss &&
    discovery.id_token_signing_alg_values_supported.includes(header.alg) &&
    claims.exp * 1000 > Date.now() &&
    key &&
    verify(
      "sha256",
      Buffer.from(`${head}.${body}`),
      createPublicKey({ key, format: "jwk" }),
      Buffer.from(signature, "base64url"),
    );
  if (!holds) throw new Error("The token does not verify against its issuer's documents.");
  return claims;
}

/** Whether a role's trust policy admits a token. It throws if the token itself is invalid. */
export async function mayAssume(moto: Moto, token: string, roleArn: string) {
  const { iss, sub, aud } = await verifiedClaims(moto, token);
  const iam = new IAM(moto.config);
  const host = iss.replace("https://", "");
  const provider = `arn:aws:iam::${moto.account}:oidc-provider/${host}`;
  const { ClientIDList } = await iam.getOpenIDConnectProvider({ OpenIDConnectProviderArn: provider });
  const audience = [aud].flat().find((each) => ClientIDList!.includes(each));
  if (!audience) throw new Error("Incorrect token audience");
  const { Role } = await iam.getRole({ RoleName: roleArn.split("/").at(-1) });
  // The simulator takes the claims only of the issuers that it knows, so this issuer's get the names of one of those.
  const known = "accounts.google.com";
  const trust = JSON.parse(decodeURIComponent(Role!.AssumeRolePolicyDocument!).replaceAll(`"${host}:`, `"${known}:`));
  const context = { [`${known}:sub`]: sub, [`${known}:aud`]: audience };
  return admits(trust, provider, { action: "sts:AssumeRoleWithWebIdentity", resource: roleArn, context }, moto.account);
}

/** Answers AssumeRoleWithWebIdentity with keys that are held to the role's policies. */
export const webIdentity =
  (moto: Moto): Shim =>
  async (request, next) => {
    if (request.action !== "AssumeRoleWithWebIdentity") return next(request);
    const { WebIdentityToken, RoleArn } = request.params;
    const verdict = await mayAssume(moto, WebIdentityToken, RoleArn).catch((error: Error) => error);
    if (verdict instanceof Error) return errorResponse(request, 400, "InvalidIdentityToken", verdict.message);
    if (!verdict)
      return errorResponse(request, 403, "AccessDenied", "Not authorized to perform sts:AssumeRoleWithWebIdentity");
    const keys = moto.iam.keysOfRole(RoleArn);
    const fields = {
      AccessKeyId: keys.AWS_ACCESS_KEY_ID,
      SecretAccessKey: keys.AWS_SECRET_ACCESS_KEY,
      SessionToken: "rig",
      Expiration: new Date(Date.now() + 3600_000).toISOString(),
    };
    const credentials = Object.entries(fields).map(([name, value]) => `<${name}>${value}</${name}>`);
    const result = `<${request.action}Result><Credentials>${credentials.join("")}</Credentials></${request.action}Result>`;
    return { status: 200, headers: {}, body: `<${request.action}Response>${result}</${request.action}Response>` };
  };
