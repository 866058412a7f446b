import { Testing } from "cdktf";
import { join } from "node:path";
import { ClusterStack, loadEnvironmentFiles, TalosConfigs } from "../../lib";
import { readOverrides, type OverrideArgument } from "../../lib/config/overrides";
import { VARIABLE_SHAPES } from "../../lib/platforms";
import { folderWith } from "../support/folders";
import { AWS, errors, shipped } from "../support/variables";

const SECRET = "hunter2";
const RANDOM = "q7Zk2Xv9Lm4Tb8Rw1Nc6Hy3J";

function expectConcealed(message: string, words: string) {
  expect(message).toContain(words);
  expect(message).not.toMatch(new RegExp(`${SECRET}|${RANDOM}`, "i"));
}

async function load(files: Record<string, string>, args: OverrideArgument[] = []) {
  const dir = folderWith(files);
  const paths = Object.keys(files).map((name) => join(dir, name));
  return loadEnvironmentFiles(paths, { names: [], overrides: await readOverrides(args, VARIABLE_SHAPES) });
}

const refusal = (...args: Parameters<typeof load>) => load(...args).then(() => "accepted", String);

test.each<[object, string]>([
  [{ addons: { cilium: { values: SECRET } } }, "addons.cilium.values: not a YAML mapping"],
  [{ addons: SECRET }, "addons: found a string; write a map"],
  [{ backend: { pg: SECRET } }, "backend.pg: found a string; write a map"],
  [{ allowed_admin_cidrs: SECRET }, "allowed_admin_cidrs: found a string; write a list"],
  [{ aws_account_id: RANDOM }, "aws_account_id: "],
  [{ availability_zones: [`eu-west-1a`, RANDOM] }, "availability_zones[1]: "],
  [{ rebuild_nodes: [RANDOM.toLowerCase()] }, '"***" is not a declared node'],
  [{ [`pin=${SECRET}`]: 1 }, '["***"]: unknown name'],
  [{ config_patches: [`{password:${SECRET}}`] }, 'no top-level key "***"'],
  [{ config_patches: [`machine:\n  env: "${SECRET}\n`] }, "not valid YAML at its line"],
  [{ config_patches: [`machine:\n  env: *${SECRET}\n`] }, "aliases cannot be expanded"],
  [{ config_patches: [`machine: &${SECRET}\n  env: *${SECRET}\n`] }, "aliases cannot be expanded"],
])("%j is not echoed", (variables, words) => {
  expectConcealed(errors({ ...AWS, ...variables }).join("\n"), words);
});

test("no variable of a shipped file echoes what looks generated, at any depth", async () => {
  const variants = (value: unknown): unknown[] => {
    if (typeof value !== "object" || value === null) return [RANDOM];
    const withEntry = (key: string, item: unknown) => Object.assign(structuredClone(value), { [key]: item });
    const deeper = Object.entries(value).flatMap(([key, item]) => variants(item).map((each) => withEntry(key, each)));
    return [RANDOM, ...deeper];
  };
  for (const name of ["aws", "auto-nodes", "hybrid", "metal", "omni"]) {
    const lines = variants(await shipped(name))
      .slice(1)
      .flatMap((variables) => errors(variables as object));
    expect(lines.length).toBeGreaterThan(5);
    expect(lines.filter((line) => line.toLowerCase().includes(RANDOM.toLowerCase()))).toEqual([]);
  }
});

test("the YAML parser prints no warning of its own", () => {
  const warn = jest.spyOn(process, "emitWarning").mockImplementation(() => undefined);
  errors({ ...AWS, config_patches: [`machine:\n  env:\n    PIN: {{ ${SECRET} }}\n`] });
  expect(warn).not.toHaveBeenCalled();
  warn.mockRestore();
});

test.each([
  [`a = "x%{${SECRET}}"`, "line 1: Invalid template control keyword"],
  [`a = "x\${${SECRET} y}"`, "line 1: "],
  [`a = "${SECRET}`, "line 1: "],
  [`a = ${SECRET}`, "holds an expression"],
  [`password ${SECRET}`, "line 1: "],
  [`${RANDOM} {}\n${RANDOM} x {}`, "env.tfvars: "],
  [`a = { "pin=${SECRET}" = 1, "pin=${SECRET}" = 2 }`, "line 1: *** is set twice"],
  [`a = { "pin=${SECRET}" = b }`, "holds an expression"],
])("the HCL %j is not echoed", async (text, words) => {
  expectConcealed(await refusal({ "env.tfvars": text }), words);
});

describe("an override", () => {
  const file = (more = {}) => ({ "env.tfvars.json": JSON.stringify({ ...AWS, ...more }) });

  test.each<[OverrideArgument, string]>([
    [{ assignment: SECRET }, "write NAME=VALUE"],
    [{ assignment: `tags="${SECRET}"` }, "with --var: tags: found a string"],
    [{ assignment: `tags={a="%{${SECRET}}"}` }, "write it as in a .tfvars file"],
    [{ assignment: `project=password=${SECRET}` }, "with --var: project: looks like a secret"],
    [{ file: `pin = "${SECRET}"` }, "--var-file: ENOENT"],
  ])("%j is not echoed", async (argument, words) => {
    expectConcealed(await refusal(file(), [argument]), words);
  });

  test("is covered by the file's not_secrets", async () => {
    const [environment] = await load(file({ not_secrets: ["tags.password"] }), [
      { assignment: 'tags={password="90d"}' },
    ]);
    expect(environment!.variables.tags).toEqual({ password: "90d" });
  });
});

test("a construct does not echo a prop that may be a secret", () => {
  const props = {
    clusterName: "test",
    platform: "metal",
    talosVersion: "v1.12.11",
    kubernetesVersion: "1.34.1",
    endpointHost: "192.168.30.30",
    nodes: { "cp-01": { role: "control-plane" } },
    extensions: [`https://me:${SECRET}@example.com/extension`],
  } as const;
  expect(() => new TalosConfigs(new ClusterStack(Testing.app(), "test"), "talos", props)).toThrow(/extensions\[0\]: /);
});
