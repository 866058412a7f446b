import { change, config, group, instance, karpenterPool, review } from "./plans";

const byName = (key: string) => change(`terraform_data.x_guard_until_listed_released["${key}"]`, "delete");
const byId = (key: string, id: string) =>
  change(`terraform_data.x_guard_released["${key}"]`, "delete", { triggers_replace: { value: id } });
const volume = (action: string) => change('aws_ebs_volume.data["wn-01"]', action, { id: "vol-1" });
const key = (action: string) => change("aws_kms_key.secrets", action, { arn: "arn:key" });

describe.each<[string, string, object[], (action: string) => object]>([
  ["a node", "wn-01", [byId("wn-01", "i-wn-01")], (action) => instance("wn-01", action)],
  ["a node whose volume stays", "wn-01", [volume("keep")], (action) => instance("wn-01", action)],
  ["a server", "wn-01", [], (action) => config("wn-01", action)],
  ["a volume whose node stays", "wn-01/data", [instance("wn-01")], volume],
  ["a key", "secrets-key", [byId("secrets-key", "arn:key")], key],
  ["a pool", "batch", [], (action) => group("batch", action)],
  ["a Karpenter pool", "batch", [], (action) => karpenterPool("batch", action)],
])("the lifted guards of %s", (_, name, others, guarded) => {
  test("are reported once if it stays", () => {
    const { exitCode, sections } = review([byName(name), ...others, guarded("keep")]);
    expect([exitCode, sections]).toEqual([0, { Unguarded: [expect.stringContaining(`\`${name}\` loses its guard`)] }]);
  });

  test("are reported too if they stay, but hold nothing back", () => {
    const idle = change(`terraform_data.x_guard["${name}"]`, "update", {}, { input: "unguarded" });
    expect(Object.keys(review([idle, ...others.slice(1), guarded("keep")]).sections)).toEqual(["Unguarded"]);
  });

  test("are not mentioned if it goes", () => {
    expect(review([byName(name), ...others, guarded("delete")]).markdown).not.toContain("guard");
  });
});

test("a marker that only counts is not mentioned", () => {
  expect(review([change('terraform_data.x_guard["3"]', "replace")]).sections).toEqual({});
});
