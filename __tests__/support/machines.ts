import { defineEnvironment } from "../../lib";
import { wantedConfigs } from "../../lib/cli/check/configs";
import { generatedConfig } from "../../lib/modules/talos/model/defaults";
import { applyPatch } from "../../lib/modules/talos/model/merge";
import { platformNamed } from "../../lib/platforms";

/** The patches that `clusters check` gives a node, or a pool named as `pool NAME`. */
export function wantedConfig(variables: object, user: string) {
  const { platform, spec } = defineEnvironment("test", { ...variables });
  return wantedConfigs(platformNamed(platform).machines!(spec)).find(({ users }) => users.includes(user))!;
}

/** The merged config, as synth models it. e2e/check.test.ts compares the model with Talos's own merge. */
export function configOf(variables: object, user: string): any {
  const { role, patches } = wantedConfig(variables, user);
  return patches.reduce((config, patch) => applyPatch(config, patch).config, generatedConfig(role));
}
