import { stringify } from "yaml";

/** YAML with sorted keys, in which text such as `on` or `0755` is still text to the YAML 1.1 readers of Helm. */
export function toYaml(value: unknown): string {
  return stringify(value, { compat: "yaml-1.1", sortMapEntries: true, lineWidth: 0, aliasDuplicateObjects: false });
}
