import { evaluate, type IamRequest } from "../../../../../support/iam";
import type { Moto } from "../../moto";
import type { AwsRequest } from "../../proxy";
import { tagKeys } from "../authorizations";
import { ec2Checks } from "./ec2";
import { cloudFrontChecks, eksChecks, s3Checks } from "./rest";
import { keyTags, serviceChecks } from "./services";

const CHECKS: Record<string, (moto: Moto, request: AwsRequest) => IamRequest[] | Promise<IamRequest[]>> = {
  ec2: ec2Checks,
  eks: eksChecks,
  s3: s3Checks,
  cloudfront: cloudFrontChecks,
  // Anyone may ask who they are, and a role is assumed with other credentials than its own.
  sts: () => [],
};

export const isFromTerraform = ({ headers }: AwsRequest) => /HashiCorp|OpenTofu/.test(headers["user-agent"] ?? "");

/**
 * Notes what IAM would check for each of Terraform's requests, with the tags that the resources have at that moment.
 * It refuses nothing, so that a denial which the provider would pass over shows too.
 */
export class DeployAudit {
  private readonly checks = new Map<string, IamRequest>();
  private readonly unknown = new Set<string>();

  constructor(private readonly moto: Moto) {
    moto.shims.unshift(async (request, next) => {
      if (isFromTerraform(request))
        await this.note(request).catch((error) => this.unknown.add(`${request.action}: ${error.message}`));
      return next(request);
    });
  }

  /** The distinct actions so far. */
  get actions() {
    return [...new Set([...this.checks.values()].map(({ action }) => action))].sort();
  }

  /** What the simulator denies to a role with these policies, and the requests whose checks are not known. */
  async denied(policies: object[]) {
    const denied = new Set(this.unknown);
    const principal = `arn:aws:iam::${this.moto.account}:role/deployer`;
    for (const check of this.checks.values()) {
      const { verdict } = await evaluate(policies, check, principal).catch((error) => ({ verdict: error.message }));
      if (verdict !== "Allowed") denied.add(`${check.action} on ${check.resource}: ${verdict}`);
    }
    return [...denied].sort();
  }

  private async note(request: AwsRequest) {
    const region = /Credential=(?:[^/]+\/){2}([^/]+)/.exec(request.headers.authorization!)![1]!;
    for (const check of await (CHECKS[request.service] ?? serviceChecks)(this.moto, request)) {
      const isKey = /^arn:aws:kms:.*:key\/[0-9a-f-]{36}$/.test(check.resource);
      const ofKey = isKey && tagKeys("Resource", await keyTags(this.moto, check.resource));
      const whole = { ...check, context: { "aws:RequestedRegion": region, ...ofKey, ...check.context } };
      this.checks.set(JSON.stringify(whole), whole);
    }
  }
}
