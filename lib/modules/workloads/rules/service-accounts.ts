import { objectNameRule } from "../../../core/kubernetes";
import { dnsLabelRule } from "../../../core/names";
import { eachEntry, problem, type Problem } from "../../../core/problems";
import { permissionProblems, type RolePermissions } from "../../aws/rules/statements";

export interface ServiceAccountSettings extends RolePermissions {
  /** Whether to create the ServiceAccount. Turn it off if a chart does. @default true, except for `default` */
  readonly create?: boolean;
}

/** Splits a key such as `shop/api`. */
export function splitAccount(key: string): { namespace: string; name: string } {
  const [namespace = "", ...name] = key.split("/");
  return { namespace, name: name.join("/") };
}

/** Kubernetes creates the account `default` in every namespace. */
export function isCreated(key: string, { create }: ServiceAccountSettings): boolean {
  return create ?? splitAccount(key).name !== "default";
}

function keyRule(key: string): string | undefined {
  const { namespace, name } = splitAccount(key);
  if (!key.includes("/")) return 'write the namespace and the name, in quotes, as in "shop/api"';
  const [ofNamespace, ofName] = [dnsLabelRule(namespace), objectNameRule(name)];
  return ofNamespace ? `for the namespace, ${ofNamespace}` : ofName && `for the name, ${ofName}`;
}

export function serviceAccountProblems(accounts: Readonly<Record<string, ServiceAccountSettings>>): Problem[] {
  return eachEntry([], accounts, (account, key) => [
    ...problem([], keyRule(key)),
    ...problem(
      ["create"],
      account.create && splitAccount(key).name === "default" && "Kubernetes creates this account; remove this",
    ),
    ...permissionProblems(account),
  ]);
}
