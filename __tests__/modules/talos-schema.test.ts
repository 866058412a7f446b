import { configSchema } from "../../lib/modules/talos/model/decode";
import { DOCUMENT_SCHEMAS, SINCE_1_13 } from "../../lib/modules/talos/model/document-schemas";
import { anything, fieldOf, isList, type Type } from "../../lib/modules/talos/model/schema";
import { describeUpstream, readUpstream } from "../support/upstream";

describeUpstream("Talos's own schema", () => {
  test.each(["1.12", "1.13"])("of %s has no key that synth would refuse", (minor) => {
    const { $defs, oneOf } = JSON.parse(readUpstream(`talos-config-v${minor}/config.schema.json`));
    const resolve = (node: any) => (node.$ref ? $defs[node.$ref.split("/").at(-1)] : node);
    const missing = (node: any, ours: Type | undefined, path: string): string[] => {
      const { properties = {}, items, enum: choices = [] } = resolve(node);
      if (!ours || (minor === "1.12" && SINCE_1_13.includes(path))) return [path];
      if (ours === anything) return [];
      if (items) return isList(ours) ? missing(items, ours[0], path) : [`${path} is a list`];
      if (typeof ours === "function")
        return choices.filter((choice: string) => ours(choice)).map((choice: string) => `${path}=${choice}`);
      return Object.entries(properties).flatMap(([key, child]) =>
        missing(child, fieldOf(ours, key), `${path && `${path}.`}${key}`),
      );
    };
    const kinds = oneOf.map((document: any) => resolve(document).properties.kind?.enum[0]);
    const schema = configSchema(minor);
    const lacking = oneOf.flatMap((document: any, index: number) =>
      kinds[index] ? missing(document, schema[kinds[index]], kinds[index]) : missing(document, schema, ""),
    );
    // The published schema differs here from the Go types that Talos decodes, as e2e/check.test.ts shows.
    const misdescribed = [
      "RegistryTLSConfig.clientIdentity.crt",
      "KubeSpanEndpoints",
      "machine.acceptedCAs.crt",
      "cluster.acceptedCAs.crt",
    ];
    expect(lacking).toEqual(misdescribed);
    expect(kinds.length).toBeGreaterThan(30);
    const ours = Object.keys(DOCUMENT_SCHEMAS).filter((kind) => minor !== "1.12" || !SINCE_1_13.includes(kind));
    expect(
      ours.filter((kind) => !kinds.includes(kind) && !/^(ImageVerification|KubeSpanEndpoints)/.test(kind)),
    ).toEqual([]);
  });
});
