import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Rig } from "../rig";

/** Records in the state which defaults the cluster was first deployed with. One from before there were versions has null. */
export async function setDefaultsVersion(rig: Rig, version: number | null) {
  const path = join(rig.project.dir, `terraform.${rig.project.name}.tfstate`);
  if (!existsSync(path)) await rig.apply(["-target=terraform_data.pinned"]);
  const state = JSON.parse(readFileSync(path, "utf8"));
  for (const { attributes } of state.resources.find(({ name }: any) => name === "pinned").instances) {
    attributes.triggers_replace = version && { value: version, type: "number" };
  }
  writeFileSync(path, JSON.stringify(state));
}
