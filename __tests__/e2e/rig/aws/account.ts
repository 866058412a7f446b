import { IAM } from "@aws-sdk/client-iam";
import { KMS } from "@aws-sdk/client-kms";
import type { Moto } from "./moto";

const documentOf = (Statement: object) => JSON.stringify({ Version: "2012-10-17", Statement: [Statement] });

/** The name and the path in the ARN of a role or policy. */
function partsOf(arn: string) {
  const [, Path, name] = /^[^/]+(.*\/)(.+)$/.exec(arn)!;
  return { Path, name };
}

/** Makes a key, and the role of Auto Scaling that gets a grant for it. Gives the key's ARN. */
export async function createKey(moto: Moto) {
  const iam = new IAM(moto.config);
  const { Roles } = await iam.listRoles({ PathPrefix: "/aws-service-role/autoscaling.amazonaws.com/" });
  if (Roles!.length === 0) await iam.createServiceLinkedRole({ AWSServiceName: "autoscaling.amazonaws.com" });
  return (await new KMS(moto.config).createKey({})).KeyMetadata!.Arn!;
}

/** Makes a boundary that allows everything but changes to IAM. */
export async function createBoundary(moto: Moto, arn: string) {
  const { Path, name: PolicyName } = partsOf(arn);
  const PolicyDocument = documentOf({ Effect: "Allow", NotAction: ["iam:Create*", "iam:Put*"], Resource: "*" });
  await new IAM(moto.config).createPolicy({ Path, PolicyName, PolicyDocument });
}

export async function createDeployRole(moto: Moto, arn: string) {
  const { Path, name: RoleName } = partsOf(arn);
  const trust = { Effect: "Allow", Action: "sts:AssumeRole", Principal: { AWS: `arn:aws:iam::${moto.account}:root` } };
  await new IAM(moto.config).createRole({ Path, RoleName, AssumeRolePolicyDocument: documentOf(trust) });
}
