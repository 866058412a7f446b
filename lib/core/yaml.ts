import { stringify } from "yaml";

/** Returns YAML with sorted keys. Strings such as `on` or `0755` are quoted for Helm's YAML 1.1 parser. */
export function toYaml(value: unknown): string {
  return stringify(value, { compat: "yaml-1.1", sortMapEntries: true, lineWidth: 0, aliasDuplicateObjects: false });
}
