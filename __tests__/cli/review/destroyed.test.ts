import fc from "fast-check";
import { STATELESS_TYPES } from "../../../lib/cli/review/stateless";
import { environmentFiles, stackNameOf } from "../../../lib/config/files";
import { ENVS, shipped, synth } from "../../support/variables";
import { change, release, review, valuesOf } from "./plans";

test("no type of resource is harmless to destroy unless it is listed as such", () => {
  const prefix = fc.constantFrom("aws_", "aws_iam_role_", "kubernetes_", "google_", "");
  const type = fc.tuple(prefix, fc.stringMatching(/^[a-z_]{1,12}$/)).map((parts) => parts.join(""));
  const property = fc.property(type, fc.constantFrom("delete", "replace"), (name, action) => {
    fc.pre(!STATELESS_TYPES.includes(name));
    const { markdown, exitCode } = review([change(`${name}.a`, action)]);
    expect([exitCode, markdown]).toEqual([2, expect.not.stringContaining("no loss")]);
  });
  fc.assert(property, { seed: 1, examples: [["constructor", "delete"]] });
});

test.each([
  [["acme_thing"], "possible loss"],
  [["acme_thing", "aws_vpc"], "possible loss and outage"],
  [["acme_thing", "aws_s3_bucket"], "loss"],
])("destroying %j is headed %s", (types, heading) => {
  const { markdown } = review(types.map((type) => change(`${type}.a`, "delete")));
  expect(markdown.split("\n")[0]).toBe(`## Cluster review: ${heading}`);
});

test.each(environmentFiles(ENVS).map(stackNameOf))("all that we build for %s is understood", async (name) => {
  const { resource, locals } = synth({ ...(await shipped(name)), charts: {} }, name).json;
  const changes = Object.entries<any>(resource).flatMap(([type, blocks]) =>
    Object.entries<any>(blocks).map(([block, values]) => {
      const objects = locals?.[/objects = local\.([\w-]+)/.exec(values.values?.[0])?.[1] ?? ""];
      return change(`${type}.${block.replaceAll("-", "_")}`, "delete", {
        ...values,
        ...(objects && valuesOf(objects)),
      });
    }),
  );
  expect(review(changes).sections["Not understood"]).toBeUndefined();
});

describe("Kubernetes objects", () => {
  const object = (kind: string, metadata = {}) => ({ kind, metadata: { name: "SECRET", ...metadata } });
  const kept = object("Namespace", { annotations: { "helm.sh/resource-policy": "keep" } });
  const both = { a: object("Deployment"), b: object("PersistentVolumeClaim") };

  test.each<[string, object, string]>([
    ["a claim in a release", release("a", "delete", both), "Lost"],
    ["a claim that leaves a release", release("a", "update", both, valuesOf({ a: both.a })), "Lost"],
    ["a claim under a new key", release("a", "update", both, valuesOf({ a: both.a, c: both.b })), "Changed"],
    ["a Deployment, and a namespace that Helm keeps", release("a", "delete", { a: both.a, kept }), "Removed"],
    ["a custom resource", release("a", "delete", { a: object("SECRET") }), "Not understood"],
    [
      "unreadable values",
      change("helm_release.a", "delete", { chart: "objects", values: ["{SECRET"] }),
      "Not understood",
    ],
    ["a Secret in a manifest", change("kubernetes_manifest.a", "delete", { manifest: object("Secret") }), "Lost"],
    [
      "a Service in a manifest",
      change("kubernetes_manifest.a", "replace", { manifest: object("Service") }),
      "Replaced",
    ],
  ])("%s", (_, planned, title) => {
    const { sections, markdown } = review([planned]);
    expect(Object.keys(sections)).toEqual([title]);
    expect(markdown).not.toContain("SECRET");
  });
});

describe("in the network", () => {
  const part = (type: string, zone: string, action: string, values = {}, edit = {}) =>
    change(`aws_${type}.${zone}`, action, { id: `${type}-${zone}`, ...values }, edit);
  const zone = (name: string, action: string) => [
    ...["subnet", "nat_gateway", "route_table"].map((type) => part(type, name, action)),
    part("route", name, action, { route_table_id: `route_table-${name}`, nat_gateway_id: `nat_gateway-${name}` }),
    part("route_table_association", name, action, { subnet_id: `subnet-${name}` }),
  ];
  const two = [...zone("a", "keep"), ...zone("b", "keep")];
  const edited = (...changes: ReturnType<typeof part>[]) =>
    two.map((same) => changes.find(({ address }) => address === same.address) ?? same);
  const natGone = part("nat_gateway", "b", "delete");

  test.each<[string, object[], number]>([
    ["dropping a zone", [...zone("a", "keep"), ...zone("b", "delete")], 0],
    ["dropping every zone", [...zone("a", "delete"), ...zone("b", "create")], 2],
    ["replacing a subnet", edited(part("subnet", "b", "replace")), 2],
    ["deleting a NAT gateway that a route names", edited(natGone), 2],
    [
      "sharing one NAT gateway",
      edited(natGone, part("route", "b", "update", {}, { nat_gateway_id: "nat_gateway-a" })),
      0,
    ],
    ["deleting a route", edited(part("route", "b", "delete", { route_table_id: "route_table-b" })), 2],
    ["detaching a subnet", edited(part("route_table_association", "b", "delete", { subnet_id: "subnet-b" })), 2],
  ])("%s", (_, changes, exitCode) => {
    expect(review(changes).exitCode).toBe(exitCode);
  });
});
