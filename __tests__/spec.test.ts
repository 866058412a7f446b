import { defineEnvironment } from "../lib";
import { Setting, sourcePath } from "../lib/spec/setting";
import { HYBRID, POOL } from "./support/hybrid";
import { AWS, errors } from "./support/variables";

test("a resolved value leads back to where it was set, also through a default", () => {
  const v = new Setting<any>({ disk_size: 20, pools: { a: { max_size: 1 }, b: { disk_size: 30 } } });
  const pools = v
    .at("pools")
    .each((pool) => pool.resolve({ ...pool.pick("max_size"), disk: pool.at("disk_size").or(v.at("disk_size")) }));
  const spec = v.resolve({ groups: pools });
  expect(JSON.parse(JSON.stringify(spec))).toEqual({ groups: { a: { maxSize: 1, disk: 20 }, b: { disk: 30 } } });
  expect(sourcePath(spec, ["groups", "a", "maxSize"])).toEqual(["pools", "a", "max_size"]);
  expect(sourcePath(spec, ["groups", "a", "disk"])).toEqual(["disk_size"]);
  expect(sourcePath(spec, ["groups", "b", "disk"])).toEqual(["pools", "b", "disk_size"]);
});

describe.each([
  ["AWS", { ...AWS, worker_count: 0 }],
  ["premises", HYBRID],
])("on %s", (_, base) => {
  test("the spec has the pools, the images and the add-ons that follow from them", () => {
    const { spec } = defineEnvironment("test", { ...base, worker_pools: { extra: { ...POOL, spot: true } } });
    expect(spec.groups.extra).toMatchObject({ minSize: 0, maxSize: 3, instanceTypes: ["m6i.large"] });
    expect(spec.images).toContainEqual(expect.objectContaining({ name: "extra", architecture: "amd64" }));
    expect(spec.addons["aws-node-termination-handler"]!.isOn).toBe(true);
    expect(spec.addons["nvidia-device-plugin"]!.isOn).toBe(false);
  });

  test("a variable that does not parse hides no other error, and causes none", () => {
    const worker_pools = { extra: { ...POOL, min_size: 9 } };
    expect(errors({ ...base, talos_version: [], worker_pools }).map((line) => line.split(":")[0])).toEqual([
      "talos_version",
      expect.stringMatching(/^worker_pools\.extra\.m/),
    ]);
  });
});
