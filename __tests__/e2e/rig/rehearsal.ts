/** The steps of `npm run rehearse`. Each throws if its check fails. */
import { EC2 } from "@aws-sdk/client-ec2";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createBoundary, createDeployRole, createKey } from "./aws/account";
import type { DeployAudit } from "./aws/iam/deploy/audit";
import { inventory } from "./aws/inventory";
import { readUserData } from "./aws/user-data";
import { createExistingVpc } from "./aws/vpc";
import { must } from "./process";
import { valuesOf } from "./project";
import type { Rig } from "./rig";
import type { Values } from "./stand-in/values";
import { validateConfig } from "./talos/talosctl";

const EC2_USER_DATA_LIMIT = 16 * 1024;

/** If the variables name an `existing_vpc`, makes one in moto and puts its ids in their place. Says whether it did. */
export async function provideExistingVpc(rig: Rig) {
  const { existing_vpc: named, availability_zones: zones } = await valuesOf(rig.variables);
  if (!named) return false;
  const made = await createExistingVpc(rig.aws, zones);
  const publicIds = named.public_subnet_ids?.length ? made.public_subnet_ids : undefined;
  await rig.edit({ existing_vpc: { ...named, ...made, public_subnet_ids: publicIds } });
  return true;
}

/** Makes the role, the boundary and the key that the variables name. The key gets a new ARN. Gives those variables' names. */
export async function provideAccount(rig: Rig) {
  const variables = await valuesOf(rig.variables);
  const { assume_role_arn: role, permissions_boundary: boundary, kms_key_arn: key } = variables;
  if (role) await createDeployRole(rig.aws, role);
  if (boundary && !boundary.includes(":aws:policy/")) await createBoundary(rig.aws, boundary);
  if (key) await rig.edit({ kms_key_arn: await createKey(rig.aws) });
  return ["assume_role_arn", "permissions_boundary", "kms_key_arn"].filter((name) => variables[name]);
}

/** The managed policies that `clusters policy` writes for the variables as they are now. */
export async function deployPolicies(rig: Rig): Promise<object[]> {
  const dir = join(rig.project.dir, "policies");
  await must(rig.clusters(["policy", rig.project.name, "--out", dir]));
  return readdirSync(dir).map((file) => JSON.parse(readFileSync(join(dir, file), "utf8")));
}

export async function checkRequestsAreAllowed(audit: DeployAudit, policies: object[]) {
  if (audit.actions.length === 0) throw new Error("Terraform made no request.");
  const denied = await audit.denied(policies);
  if (denied.length > 0) throw new Error(`The policy does not allow:\n${denied.join("\n")}`);
}

/** Registers each image that the stack looks for and Sidero does not publish, as `clusters image import` would. Gives their names. */
export async function provideImportedImages(rig: Rig) {
  const lookups: Record<string, Values> = rig.stack.data?.aws_ami_ids ?? {};
  const nameIn = (lookup: Values): string => lookup.filter.find(({ name }: Values) => name === "name").values[0];
  const names: string[] = [];
  for (const [id, lookup] of Object.entries(lookups).filter(([, { owners }]) => owners[0] === "self")) {
    const ec2 = new EC2(rig.aws.config);
    const official = lookups[id.replace("imported-", "")];
    const query = official && { Owners: official.owners, Filters: [{ Name: "name", Values: [nameIn(official)] }] };
    if (query && (await ec2.describeImages(query)).Images?.length) continue;
    await ec2.registerImage({ Name: nameIn(lookup) });
    names.push(nameIn(lookup));
  }
  return names;
}

/** Reads all user data back through the AWS API, has `talosctl validate --strict` check it, and gives it decoded. */
export async function checkUserData(rig: Rig) {
  const found = await readUserData(rig.aws);
  if (found.length === 0) throw new Error("There is no instance and no launch template.");
  for (const { kind, name, bytes, text } of found) {
    if (bytes === 0 || bytes > EC2_USER_DATA_LIMIT) throw new Error(`The ${kind} ${name} has ${bytes} B of user data.`);
    await validateConfig(text, "cloud").catch((error) => {
      throw new Error(`The user data of the ${kind} ${name} is not a valid machine config: ${error.message}`);
    });
  }
  return found;
}

export async function checkPlanIsEmpty(rig: Rig) {
  const { error, changes, json, output } = await rig.plan();
  if (error) throw new Error(`The plan failed:\n${output}`);
  const outputsChange = Object.values<any>(json.output_changes ?? {}).some(({ actions }) => actions[0] !== "no-op");
  if (Object.keys(changes).length > 0 || outputsChange) throw new Error(`The plan is not empty:\n${output}`);
}

export async function unprotectAndDestroy(rig: Rig) {
  await rig.edit({ enable_deletion_protection: false });
  if ((await valuesOf(rig.variables)).enable_termination_protection) await rig.deploy();
  await rig.destroy();
}

/**
 * Compares the account with `before`, an `inventory` taken before the deploy. Gives what stays on purpose: the ids
 * of the data volumes' snapshots, and the name of any bucket of backups.
 */
export async function checkNothingLeft(rig: Rig, before: string[]) {
  const after = await inventory(rig.aws);
  const added = after.filter((item) => !before.includes(item));
  const left = added.filter((item) => !/^(snapshot |bucket etcd-)/.test(item));
  if (left.length > 0) throw new Error(`The destroy left behind:\n${left.join("\n")}`);
  const lost = before.filter((item) => !after.includes(item));
  if (lost.length > 0) throw new Error(`The destroy removed what was there before:\n${lost.join("\n")}`);
  return added.map((item) => item.replace(/^\w+ /, ""));
}
