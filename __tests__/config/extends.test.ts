import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { loadEnvironment } from "../../lib/cli/environment";
import { readOverrides, type OverrideArgument } from "../../lib/config/overrides";
import { loadEnvironments } from "../../lib/environments/load";
import { VARIABLE_SHAPES } from "../../lib/platforms";
import { standaloneText } from "../e2e/rig/standalone";
import { clusters, ROOT } from "../support/cli";
import { envsFolder, loaded, overAws, type Files } from "../support/files";
import { AWS, errors, shipped, synth } from "../support/variables";

const SHARED = "common/a.tfvars.json";
const over = (shared: object, own: object = {}): Files => ({
  [SHARED]: { ...AWS, ...shared },
  "env.tfvars.json": { extends: [SHARED], ...own },
});
const cilium = (values: unknown) => ({ addons: { cilium: { values } } });
const POOL = { instance_types: ["t3.large"], min_size: 0, max_size: 1 };

test("the manual's example gives the tags that it says", async () => {
  const page = readFileSync(join(ROOT, "docs/variables-files.md"), "utf8");
  const blocks = [...page.matchAll(/```terraform\n# envs\/(.*)\n([^]*?)```/g)].map((match) => match.slice(1));
  expect((await loaded(Object.fromEntries(blocks))).variables.tags).toEqual({ Owner: "platform", CostCentre: "42" });
});

test.each<[string, object, object, object]>([
  ["a plain value is replaced", { project: "a" }, { project: "b" }, { project: "b" }],
  [
    "a map is merged at any depth, and a list replaced",
    { worker_count: 0, worker_pools: { p: POOL } },
    { worker_pools: { p: { max_size: 3, instance_types: ["m5.large"] } } },
    { worker_count: 0, worker_pools: { p: { min_size: 0, max_size: 3, instance_types: ["m5.large"] } } },
  ],
  [
    "null unsets a variable, an entry, and a variable of another platform",
    { project: "a", worker_pools: { p: POOL }, vip: "10.0.0.1" },
    { project: null, worker_pools: { p: null }, vip: null },
    {},
  ],
  ["null changes the backend", {}, { backend: { s3: null, local: {} } }, { backend: { local: {} } }],
  [
    "null restores a backend's default",
    { backend: { s3: { bucket: "state", key: "k" } } },
    { backend: { s3: { key: null } } },
    {},
  ],
  ["null reaches Helm", cilium({ a: { b: 1, c: 2 } }), cilium({ a: { b: null } }), cilium({ a: { b: null, c: 2 } })],
  ["null unsets all of the values", cilium({ a: 1 }), cilium(null), {}],
  ["values as text merge as a map", cilium("a: {b: 1}"), cilium({ a: { c: 2 } }), cilium({ a: { b: 1, c: 2 } })],
])("%s", async (_, shared, own, whole) => {
  const [split, single] = await Promise.all([
    loaded(over(shared, own)),
    loaded({ "env.tfvars.json": { ...AWS, ...whole } }),
  ]);
  expect(split.errors).toEqual([]);
  expect(split.synth!().text).toBe(single.synth!().text);
});

test("later files win, and the base of a diamond undoes nothing", async () => {
  const { variables } = await loaded({
    "env.tfvars": 'extends = ["x/left.tfvars", "x/y/right.tfvars"]\ntags = { own = "env" }',
    "x/left.tfvars": 'extends = ["base.tfvars.json"]\ntags = { a = "left", b = "left", own = "left" }\nvip = null',
    "x/y/right.tfvars": 'extends = ["../base.tfvars.json"]\ntags = { b = "right" }\nvip = null',
    "x/base.tfvars.json": { ...AWS, vip: "10.0.0.1", tags: { a: "base", b: "base", c: "base" } },
  });
  expect(variables.tags).toEqual({ a: "left", b: "right", c: "base", own: "env" });
});

test("a message names the file that gave the value, down to the key", async () => {
  const found = await loaded(over({ tags: { Name: "x", Pool: "x" }, cni: "x" }, { tags: { Pool: "y" }, region: null }));
  expect(found.errors.map((line) => line.split(": ", 2).join(": ")).sort()).toEqual([
    `env.tfvars.json with ${SHARED}: cni = "x"`,
    `env.tfvars.json with ${SHARED}: tags.Name = "x"`,
    "env.tfvars.json: region",
    'env.tfvars.json: tags.Pool = "y"',
  ]);
});

test("a warning names its file, and goes with the value", async () => {
  const files = { ...overAws(""), "common/b.tfvars": "tags = { a = 010, b = 010 }" };
  const env = 'extends = ["common/aws.tfvars.json", "common/b.tfvars"]\ntags = { b = "1" }';
  expect((await loaded({ ...files, "env.tfvars": env })).warnings).toEqual([
    expect.stringMatching(/^env.tfvars with common\/b.tfvars: tags.a: 010 is read/),
  ]);
});

test.each<[unknown, Files, RegExp]>([
  [["x/no.tfvars"], {}, /^env.tfvars.json: extends\[0\] = "x\/no.tfvars": there is no such file in /],
  ["x/a.tfvars", {}, /extends = "x\/a.tfvars": write a list/],
  [[7], {}, /extends\[0\] = 7: name a .tfvars or .tfvars.json file/],
  [["/x/a.tfvars"], {}, /write the path relative/],
  [["env.tfvars.json"], {}, /cycle, as env.tfvars.json extends env.tfvars.json;/],
  [
    ["x/a.tfvars"],
    { "x/a.tfvars": 'extends = ["b.tfvars"]', "x/b.tfvars": 'extends = ["./a.tfvars"]' },
    /^env.tfvars.json with x\/b.tfvars: extends\[0\] .* x\/a.tfvars extends x\/b.tfvars extends x\/a.tfvars;/,
  ],
  [["x/a.tfvars"], { "x/a.tfvars": "\na = [" }, /^env.tfvars.json with x\/a.tfvars: line \d/],
  [["x/a.tfvars"], { "x/a.tfvars/b": "" }, /with x\/a.tfvars: EISDIR/],
])("extends = %j gets one error, and none for what the file would have given", async (named, files, message) => {
  expect((await loaded({ "env.tfvars.json": { extends: named }, ...files })).errors).toEqual([
    expect.stringMatching(message),
  ]);
});

test("a cycle through a link is found", async () => {
  const dir = envsFolder({ "env.tfvars": 'extends = ["again/env.tfvars"]' });
  symlinkSync(dir, join(dir, "again"));
  await expect(loadEnvironments(dir)).rejects.toThrow("makes a cycle");
});

describe("a secret in a shared file", () => {
  const secret = cilium({ password: "made-up" });
  const allowed = { not_secrets: ["addons.cilium.values.password"] };

  test.each([{}, cilium({ password: "" }), { addons: null }])("is refused under %j", async (own) => {
    expect((await loaded(over(secret, own))).errors).toEqual([
      expect.stringContaining(`with ${SHARED}: addons.cilium.values.password: looks like a secret`),
    ]);
  });

  test.each([
    [allowed, {}],
    [{}, allowed],
    [allowed, { not_secrets: [] }],
  ])("is allowed by not_secrets in either file (%#)", async (shared, own) => {
    const files = over({ ...secret, ...shared }, own);
    expect(await loaded(files)).toMatchObject({ errors: [], warnings: [] });
    const copy = JSON.parse(await standaloneText(join(envsFolder(files), "env.tfvars.json")));
    expect(copy).toEqual({ ...AWS, ...secret, ...allowed });
  });
});

describe("overrides", () => {
  const dir = envsFolder({
    ...over({ project: "a", tags: { a: "env" } }),
    "x/more.tfvars": 'extends = ["base.tfvars"]\ntags = { c = "more" }\nproject = null',
    "x/base.tfvars": 'tags = { b = "base" }\nproject = "b"',
    "x/bad.tfvars": 'extends = ["../x/worse.tfvars"]',
    "x/worse.tfvars": 'cni = "x"',
  });
  async function variablesWith(argument: OverrideArgument) {
    // The selection reaches the project's app as JSON.
    const overrides = JSON.parse(JSON.stringify(await readOverrides([argument], VARIABLE_SHAPES)));
    return (await loadEnvironments(dir, { names: [], overrides }))[0]!.variables;
  }

  test("a --var-file is merged with what it extends, and replaces whole variables", async () => {
    const { tags, project } = await variablesWith({ file: join(dir, "x/more.tfvars") });
    expect([tags, project]).toEqual([{ b: "base", c: "more" }, undefined]);
    await expect(variablesWith({ file: join(dir, "x/bad.tfvars") })).rejects.toThrow(/with \S+worse.tfvars: cni/);
  });

  test("--var and code cannot extend", async () => {
    await expect(variablesWith({ assignment: 'extends=["a.tfvars"]' })).rejects.toThrow(
      "pass the file with --var-file",
    );
    expect(errors({ ...AWS, extends: ["a.tfvars"] })).toEqual([expect.stringContaining("in code have no file")]);
    expect(synth({ ...AWS, extends: [] }).text).toBe(synth(AWS).text);
  });
});

test("the platform may be shared, and the other commands see it", async () => {
  const dir = envsFolder({ "env.tfvars": `extends = ["${SHARED}"]`, [SHARED]: await shipped("proxmox") });
  expect((await loadEnvironment("env", dir)).platform).toBe("proxmox");
});

test("synth --check sees a change to a shared file", async () => {
  const dir = envsFolder(over({ project: "first" }));
  expect(await clusters(dir, "synth", "--envs", ".")).toMatchObject({ code: 0 });
  const changed = await clusters(dir, "synth", "--check", "--envs", envsFolder(over({ project: "second" })));
  expect(changed).toMatchObject({ code: 1, stdout: expect.stringMatching(/^\+.*"second"/m) });
});
