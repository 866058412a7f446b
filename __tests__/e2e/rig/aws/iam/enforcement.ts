import { IAM, type AttachedPolicy } from "@aws-sdk/client-iam";
import { evaluate, type IamRequest } from "../../../../support/iam";
import { errorResponse } from "../errors";
import type { Moto } from "../moto";
import type { AwsRequest, Shim } from "../proxy";
import { authorizationsOf } from "./authorizations";

/** Puts each call that a controller makes to the IAM simulator, with the policies that moto holds for its principal. */
export class IamEnforcement {
  /** Each distinct check so far, as "principal action", and with its resource if it was denied. */
  readonly allowed = new Set<string>();
  readonly denied = new Set<string>();
  /** ARNs, by access key id. */
  private readonly principals = new Map<string, string>();
  private readonly policies = new Map<string, Promise<object[]>>();
  private readonly verdicts = new Map<string, boolean>();

  constructor(private readonly moto: Moto) {}

  private get iam() {
    return new IAM(this.moto.config);
  }

  /** The environment of a program that has assumed this role. */
  keysOfRole(arn: string) {
    const id = `ASIARIG${this.principals.size}`;
    this.principals.set(id, arn);
    return { AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: "rig" };
  }

  /** Holds an IAM user's access key to that user's policies. */
  async enforceOnKey(AccessKeyId: string) {
    const { UserName } = await this.iam.getAccessKeyLastUsed({ AccessKeyId });
    this.principals.set(AccessKeyId, (await this.iam.getUser({ UserName })).User!.Arn!);
  }

  /** The ARN of an instance profile's role. It takes the profile's name or ARN. */
  async roleOfProfile(profile: string) {
    const { InstanceProfile } = await this.iam.getInstanceProfile({ InstanceProfileName: profile.split("/").at(-1) });
    return InstanceProfile!.Roles![0]!.Arn!;
  }

  readonly shim: Shim = async (request, next) => {
    const principal = this.principals.get(/Credential=([^/]+)/.exec(request.headers.authorization ?? "")?.[1] ?? "");
    if (principal) {
      const refusal = await this.refuse(principal, request).catch((error) => {
        // moto's error for a resource that does not exist is the answer to the call, too.
        if (!error.$metadata) this.denied.add(error.message);
        return errorResponse(request, 400, error.name, error.message);
      });
      return refusal ?? next(request);
    }
    const response = await next(request);
    if (request.service === "iam" && !/^(Get|List)/.test(request.action)) {
      this.policies.clear();
      this.verdicts.clear();
    }
    return response;
  };

  private async refuse(principal: string, request: AwsRequest) {
    const name = principal.split("/").at(-1);
    for (const check of await authorizationsOf(this.moto, request)) {
      if (await this.allows(principal, check)) {
        this.allowed.add(`${name} ${check.action}`);
        continue;
      }
      this.denied.add(`${name} ${check.action} on ${check.resource}`);
      const message = `User: ${principal} is not authorized to perform: ${check.action} on resource: ${check.resource}`;
      return errorResponse(request, 403, request.service === "ec2" ? "UnauthorizedOperation" : "AccessDenied", message);
    }
    return undefined;
  }

  private async allows(principal: string, check: IamRequest) {
    const key = JSON.stringify([principal, check]);
    const known = this.verdicts.get(key);
    if (known !== undefined) return known;
    if (!this.policies.has(principal)) this.policies.set(principal, this.readPolicies(principal));
    const context = { "aws:RequestedRegion": this.moto.region, ...check.context };
    const { verdict } = await evaluate(await this.policies.get(principal)!, { ...check, context }, principal);
    this.verdicts.set(key, verdict === "Allowed");
    return verdict === "Allowed";
  }

  /** The product gives a controller's role only managed policies. */
  private async readPolicies(principal: string): Promise<object[]> {
    const { iam } = this;
    const name = principal.split("/").at(-1);
    const inline = async (PolicyName: string) =>
      (await iam.getUserPolicy({ UserName: name, PolicyName })).PolicyDocument;
    const managed = async ({ PolicyArn }: AttachedPolicy) => {
      const VersionId = (await iam.getPolicy({ PolicyArn })).Policy!.DefaultVersionId;
      return (await iam.getPolicyVersion({ PolicyArn, VersionId })).PolicyVersion!.Document;
    };
    const documents = principal.includes(":user/")
      ? [
          ...(await iam.listUserPolicies({ UserName: name })).PolicyNames!.map(inline),
          ...(await iam.listAttachedUserPolicies({ UserName: name })).AttachedPolicies!.map(managed),
        ]
      : (await iam.listAttachedRolePolicies({ RoleName: name })).AttachedPolicies!.map(managed);
    return (await Promise.all(documents)).map((document) => JSON.parse(decodeURIComponent(document!)));
  }
}
