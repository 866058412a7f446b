import { compareNames, sortedUnique } from "../../core/collections";
import { policyDocument, type Statement } from "../../modules/aws/policies/document";

/** The most characters that a managed policy may have, not counting white space. */
export const LONGEST_POLICY = 6144;

const listOf = (resource: Statement["Resource"] = []): string[] => sortedUnique([resource].flat());
const serviceOf = ({ Action: [first = ""] }: Statement): string => first.split(":")[0] ?? "";

/** Joins the statements that differ only in one field, which allows nothing that they did not. */
function joined(statements: readonly Statement[], field: "Action" | "Resource"): Statement[] {
  const groups = new Map<string, Statement>();
  for (const { Action, Resource, Condition } of statements) {
    const sorted = { Action: listOf(Action), Resource: listOf(Resource), Condition };
    const key = JSON.stringify([serviceOf(sorted), { ...sorted, [field]: undefined }]);
    groups.set(key, { ...sorted, [field]: listOf([...listOf(groups.get(key)?.[field]), ...sorted[field]]) });
  }
  return [...groups.values()];
}

/** Returns equivalent statements, few in number and sorted by service. */
export function compacted(statements: readonly Statement[]): Statement[] {
  return joined(joined(statements, "Action"), "Resource").sort(
    (a, b) => compareNames(serviceOf(a), serviceOf(b)) || compareNames(JSON.stringify(a), JSON.stringify(b)),
  );
}

export function sizeOf(statements: readonly Statement[]): number {
  return policyDocument(statements).length;
}

function halved(statement: Statement): Statement[] {
  const resources = listOf(statement.Resource);
  if (sizeOf([statement]) <= LONGEST_POLICY || resources.length < 2) return [statement];
  const middle = resources.length >> 1;
  return [resources.slice(0, middle), resources.slice(middle)].flatMap((Resource) =>
    halved({ ...statement, Resource }),
  );
}

/** Spreads statements over as many managed policies as their size needs. */
export function split(statements: readonly Statement[]): Statement[][] {
  const policies: Statement[][] = [];
  for (const statement of statements.flatMap(halved)) {
    const roomy = policies.find((policy) => sizeOf([...policy, statement]) <= LONGEST_POLICY);
    if (roomy) roomy.push(statement);
    else policies.push([statement]);
  }
  return policies;
}
