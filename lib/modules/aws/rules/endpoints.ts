import type { Rule } from "../../../core/problems";

/** The services that have gateway endpoints, which are free. */
export const GATEWAY_SERVICES: readonly string[] = ["dynamodb", "s3"];

export const endpointServiceRule: Rule<string> = (service) => {
  const short = /amazonaws\.[a-z]+(?:-[a-z]+)+-\d+\.(.+)$/.exec(service)?.[1];
  if (short) return `write only the part after the region, "${short}"`;
  if (service === "ecr")
    return 'ECR has two endpoints, and needs S3 for its layers; write "ecr.api", "ecr.dkr" and "s3"';
  return /^[a-z0-9]+([.-][a-z0-9]+)*$/.test(service)
    ? undefined
    : 'not the name of a service; write one such as "s3", "ecr.api" or "sts"';
};
