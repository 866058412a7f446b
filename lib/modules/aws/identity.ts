import {
  clusterTags,
  portableTags,
  tagProblems,
  tagValueRule,
  type ClusterIdentity,
  type Tags,
} from "../../core/aws/tags";
import { clusterNameRule, environmentRule } from "../../core/names";
import { problem, under, type Problem } from "../../core/problems";
import { literal } from "../../terraform/expressions";

export function identityProblems({ clusterName, environment, project, tags = {} }: ClusterIdentity): Problem[] {
  return [
    ...problem(["clusterName"], clusterNameRule(clusterName)),
    ...problem(["environment"], environmentRule(environment)),
    ...problem(["project"], project && tagValueRule(project)),
    ...under(["tags"], tagProblems(tags)),
  ];
}

/** Tags for an EC2 resource called `<cluster>-<name>`. */
export function ec2Tags(identity: ClusterIdentity, name: string, own: Tags = {}): Record<string, string> {
  return literal({ ...clusterTags(identity), Name: `${identity.clusterName}-${name}`, ...own });
}

/** Tags for IAM, SQS and load balancers, which refuse some characters that EC2 takes. */
export function serviceTags(identity: ClusterIdentity): Record<string, string> {
  return portableTags(clusterTags(identity));
}
