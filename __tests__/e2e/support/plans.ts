import { reviewPlan } from "../../../lib/cli/review";
import type { Plan } from "../rig";

/** A successful plan's changes, less those to `terraform_data`, which exists only in the state. */
export function realChanges({ error, changes }: Plan) {
  expect(error).toBeUndefined();
  return Object.fromEntries(Object.entries(changes).filter(([address]) => !address.startsWith("terraform_data.")));
}

/** `{ 'address["a"]': action, ... }` for each of `keys`. */
export const each = (address: string, keys: string[], action: string) =>
  Object.fromEntries(keys.map((key) => [`${address}["${key}"]`, action]));

const CONFIG = "talos_machine_configuration_apply.cluster_config";

/** The address of a node's config. Each control plane has a block of its own. */
export const configOf = (node: string) => `${CONFIG}${node.startsWith("cp") ? `_${node}` : ""}["${node}"]`;

export const configs = (nodes: string[], action: string) =>
  Object.fromEntries(nodes.map((node) => [configOf(node), action]));

export const changeOf = ({ json }: Plan, address: string) =>
  json.resource_changes.find((change: any) => change.address === address).change;

/** `clusters review` on a real plan. Whatever else it says, it must hold no key, certificate or token. */
export function review({ json }: Plan) {
  const result = reviewPlan(json);
  const secrets = json.prior_state?.values.outputs?.machine_secrets?.value.match(/[\w+/=.]{23,}/g) ?? [];
  for (const secret of [...secrets, "PRIVATE KEY", "H4sI", "LS0tLS1"])
    expect(result.markdown).not.toContain(secret.slice(0, 40));
  return result;
}
