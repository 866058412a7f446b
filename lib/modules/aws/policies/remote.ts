import { actions, type PolicyScope, type Statement } from "./document";

/** Limits a controller outside AWS to one region, which is the only way to restrict its Describe calls. */
export function withinRegion(region: string, statements: readonly Statement[]): Statement[] {
  return statements.map(({ Condition = {}, ...statement }) => {
    const StringEquals = { ...Condition.StringEquals, "aws:RequestedRegion": region };
    return { ...statement, Condition: { ...Condition, StringEquals } };
  });
}

/** Returns the read-only permissions of a cloud controller that manages only Nodes. */
export function remoteCloudControllerStatements({ region }: PolicyScope): Statement[] {
  const Action = actions("ec2", "DescribeAvailabilityZones DescribeInstances DescribeInstanceTopology");
  return withinRegion(region, [{ Sid: "Read", Action, Resource: "*" }]);
}
