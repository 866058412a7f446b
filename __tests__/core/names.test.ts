import fc from "fast-check";
import { resourceName } from "../../lib/modules/aws/rules/ids";
import { alikeTypesRule, architectureOf, talosInstanceTypeRule } from "../../lib/modules/aws/rules/instance-types";
import { compareNames } from "../../lib/core/collections";
import { clusterNameRule } from "../../lib/core/names";
import { schematicId } from "../../lib/modules/talos/schematic";

test("any accepted cluster name gives distinct names that a load balancer takes", () => {
  const names = fc
    .stringMatching(/^(internal|sg-|[a-z])[a-zA-Z0-9-]{0,45}$/, { size: "medium" })
    .filter((name) => !clusterNameRule(name));
  const holds = fc.property(names, (cluster) => {
    const made = ["api", "kubernetes", "talos", "talos-workers"].map((suffix) => resourceName(cluster, suffix, 32));
    expect(new Set(made).size).toBe(4);
    for (const name of made) expect(name).toMatch(/^(?!internal-|sg-|-)[a-zA-Z0-9-]{1,32}(?<!-)$/);
  });
  fc.assert(holds, { seed: 2, numRuns: 200 });
});

test("names sort as people count", () => {
  expect(["wn-100", "wn-09", "cp-01", "wn-10"].sort(compareNames)).toEqual(["cp-01", "wn-09", "wn-10", "wn-100"]);
});

test.each([
  "a1.large",
  "t4g.small",
  "m7gd.large",
  "c6gn.large",
  "g5g.xlarge",
  "im4gn.large",
  "hpc7g.4xlarge",
  "p6e-gb200.36xlarge",
])("%s is arm64", (type) => expect(architectureOf(type)).toBe("arm64"));

test.each([
  "t3.large",
  "g4dn.xlarge",
  "g5.xlarge",
  "gr6.4xlarge",
  "m7i-flex.large",
  "u-6tb1.112xlarge",
  "c7a.metal-48xl",
])("%s is amd64, and a type that Talos runs on", (type) => {
  expect(architectureOf(type)).toBe("amd64");
  expect(talosInstanceTypeRule("control-plane")(type)).toBeUndefined();
});

test("only what a name makes certain is refused in a pool", () => {
  expect(alikeTypesRule(["m6i.xlarge", "t3.xlarge", "m5.xlarge"])).toBeUndefined();
  expect(alikeTypesRule(["m5.24xlarge", "m5.metal"])).toBeUndefined();
  expect(alikeTypesRule(["m5.large", "m5.xlarge"])).toContain("differ in size");
  expect(alikeTypesRule(["t3.large", "m5.large", "r5.large"])).toContain("m5.large and r5.large differ in memory");
  expect(alikeTypesRule(["m6i.large", "m6g.large"])).toContain("differ in architecture");
});

test.each([
  [{}, "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba"],
  [{ kernelArgs: ["noapic", "nolapic"] }, "9cba8e32753f91a16c1837ab8abf356af021706ef284aef07380780177d9a06c"],
  [
    { extensions: ["siderolabs/util-linux-tools", "siderolabs/iscsi-tools"] },
    "613e1592b2da41ae5e265e8789429f22e121aab91cb4deb6bc3c0b6262961245",
  ],
  [{ extensions: ["siderolabs/qemu-guest-agent"] }, "ce4c980550dd2ab1b17bbf2b08801c7eb59418eafe8f279833297925d67c7515"],
])("the schematic %j has the Image Factory's id", (schematic, id) => {
  expect(schematicId(schematic)).toBe(id);
});
