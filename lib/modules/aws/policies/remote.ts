import { clusterAutoscalerStatements } from "./cluster-autoscaler";
import { actions, type PolicyScope, type Statement } from "./document";

/** The rights of controllers that run outside AWS. A Describe call cannot be limited to a resource, only to a region. */

function within(region: string, statement: Statement): Statement {
  const { Condition = {} } = statement;
  const StringEquals = { ...Condition.StringEquals, "aws:RequestedRegion": region };
  return { ...statement, Condition: { ...Condition, StringEquals } };
}

export function remoteAutoscalerStatements(scope: PolicyScope): Statement[] {
  return clusterAutoscalerStatements(scope).map((statement) => within(scope.region, statement));
}

/** For a cloud controller that looks after Nodes and nothing else. It changes nothing in AWS. */
export function remoteCloudControllerStatements({ region }: PolicyScope): Statement[] {
  const Action = actions("ec2", "DescribeAvailabilityZones DescribeInstances DescribeInstanceTopology");
  return [within(region, { Sid: "Read", Action, Resource: "*" })];
}
