import { readFileSync } from "node:fs";
import { readLayers } from "../../../lib/config/extends";
import { mergeLayers } from "../../../lib/config/layers";
import { VARIABLE_SHAPES } from "../../../lib/platforms";

/** The text of an accepted variables file with its shared settings merged in, because the rig copies only one file. */
export async function standaloneText(file: string): Promise<string> {
  const { raw, shared } = mergeLayers(await readLayers(file), VARIABLE_SHAPES);
  if (shared.length === 0) return readFileSync(file, "utf8");
  // Each shared file's own list allowed its values.
  const allowed = [raw, ...shared.map((layer) => layer.raw)].flatMap((variables) => variables?.not_secrets ?? []);
  return JSON.stringify({ ...raw, not_secrets: [...new Set(allowed)] });
}
