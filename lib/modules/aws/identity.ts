import { clusterNameRule, environmentRule } from "../../core/names";
import { ifSet, problem, under, type Problem } from "../../core/problems";
import { literal } from "../../terraform/expressions";
import { boundaryRule, keyArnRule } from "./rules/account";
import { clusterTags, portableTags, tagProblems, tagValueRule, type ClusterIdentity, type Tags } from "./rules/tags";

export function identityProblems(identity: ClusterIdentity): Problem[] {
  const { clusterName, environment, project, tags = {} } = identity;
  return [
    ...problem(["clusterName"], clusterNameRule(clusterName)),
    ...problem(["environment"], environmentRule(environment)),
    ...problem(["project"], project && tagValueRule(project)),
    ...under(["tags"], tagProblems(tags)),
    ...ifSet(["permissionsBoundary"], identity.permissionsBoundary, boundaryRule),
    ...ifSet(["kmsKeyArn"], identity.kmsKeyArn, keyArnRule),
  ];
}

/** Returns the tags for an EC2 resource called `<cluster>-<name>`. */
export function ec2Tags(identity: ClusterIdentity, name: string, own: Tags = {}): Record<string, string> {
  return literal({ ...clusterTags(identity), Name: `${identity.clusterName}-${name}`, ...own });
}

/** Returns the tags for IAM, SQS and load balancers, which reject some characters that EC2 accepts. */
export function serviceTags(identity: ClusterIdentity): Record<string, string> {
  return portableTags(clusterTags(identity));
}
