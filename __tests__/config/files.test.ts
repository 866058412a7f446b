import { Testing } from "cdktf";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createStack, InputError, loadEnvironments } from "../../lib";
import { folderWith } from "../support/folders";
import { AWS, ENVS, shipped } from "../support/variables";

const CLEAN = readFileSync(join(ENVS, "af-south-1.tfvars"), "utf8");
const json = (variables: object) => JSON.stringify({ ...AWS, ...variables }, null, 2);

async function load(content: string | Buffer, name = "env.tfvars") {
  return (await loadEnvironments(folderWith({ [name]: content })))[0]!;
}

const output = async (content: string, name?: string) =>
  Testing.synth(createStack(Testing.app(), await load(content, name)));

async function refusal(files: Record<string, string | Buffer>) {
  const dir = folderWith(files);
  const error = await loadEnvironments(dir).then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(InputError);
  return (error as InputError).lines.map((line) => line.replaceAll(`${dir}/`, ""));
}

describe("equal meaning gives equal bytes", () => {
  const patch = "config_patches = [<<-EOT\n  machine:\n    sysctls:\n      vm.swappiness: '1'\n  EOT\n]\n";

  test.each<[string, (text: string) => string]>([
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["CR alone", (text) => text.replaceAll("\n", "\r")],
    ["a byte order mark", (text) => `\uFEFF${text}`],
    ["no last line end", (text) => text.trimEnd()],
    ["tabs", (text) => text.replace(/ += /g, "\t=\t")],
    ["comments of every kind", (text) => `/* { [ "\n */\n// ]\n# <<EOT\n${text}`],
    ["quoted numbers", (text) => text.replace(/= (\d+)( |$)/gm, '= "$1"$2')],
    ["a number with a fraction of zero", (text) => text.replace("= 50", "= 50.0")],
    ["the other spelling of each version", (text) => text.replace('"v1.13', '"1.13').replace('"1.34', '"v1.34')],
    ["null for what is not set", (text) => `${text}project = null\ntags = { a = null }\nworker_pools = null\n`],
    [
      "defaults written out, some quoted",
      (text) => `${text}platform = "aws"\nenable_ccm = "true"\nnlb_internal = "false"\nvpc_cidr = "10.0.0.0/16"\n`,
    ],
    ["a repeated range", (text) => text.replace('"203.0.113.10/32",', '"203.0.113.10/32", "203.0.113.10/32"')],
    [
      "nodes instead of counts",
      (text) =>
        `${text.replace(/^\w+_count.*$/gm, "")}nodes = { wn-01 = { role = "worker" }, "cp-01": { role: "control-plane", }, }\n`,
    ],
  ])("with %s", async (_, rewrite) => {
    expect(await output(rewrite(CLEAN + patch))).toBe(await output(CLEAN + patch));
  });

  test("as JSON with its keys reversed", async () => {
    const reversed = Object.fromEntries(Object.entries(await shipped("af-south-1")).reverse());
    const text = `\uFEFF${JSON.stringify({ "//": "a comment", $schema: "x", ...reversed })}`;
    expect(await output(text, "env.tfvars.json")).toBe(await output(CLEAN));
  });
});

test("today's users' file, with aws_profile, is accepted", async () => {
  expect(JSON.parse(await output(`${CLEAN}aws_profile = "work"\n`)).provider.aws).toEqual([
    { profile: "work", region: "af-south-1" },
  ]);
});

test("a heredoc may end the file", async () => {
  expect((await load(`${CLEAN}project = <<EOT\nshop\nEOT`)).variables.project).toBe("shop\n");
});

test("escaped templates in HCL, and plain ones in JSON, are text", async () => {
  const tags = { "${k}": "${a} %{b} $c" };
  expect((await load(`${CLEAN}tags = { "$\${k}" = "$\${a} %%{b} $c" }`)).variables.tags).toEqual(tags);
  expect((await load(json({ tags }), "env.tfvars.json")).variables.tags).toEqual(tags);
});

test.each<[string, string | Buffer, RegExp]>([
  ["a missing quote", `${CLEAN}project = "x\n`, /^env.tfvars: line 24: Invalid multi-line string/],
  ["a space after the marker of YAML", "# <<A \na = <<EOT \nb: |\n  c\nEOT", /line 2: a heredoc's marker must end/],
  ["a space after a heredoc's marker", "a = <<-EOT \nb\nEOT", /line 1: a heredoc's marker must end its line/],
  ["curly quotes", "region = “eu-west-1”", /^env.tfvars: line 1: .*straight quote/],
  ["text without quotes", `${CLEAN}project = shop`, /^env.tfvars: project: holds an expression; .*"quotes"/],
  ["a template", `${CLEAN}tags = { a = "\${var.x}" }`, /^env.tfvars: tags.a: holds an expression; .*\$\$\{/],
  ["a block for a map", `${CLEAN}tags {\n a = "b"\n}`, /^env.tfvars: tags: found a list or block; write a map/],
  ["a variable set twice", `${CLEAN}region = "x"`, /^env.tfvars: line 24: region is set twice/],
  ["a key set twice", `${CLEAN}tags = {\n a = "1"\n "a" = "2"\n}`, /^env.tfvars: line 26: a is set twice/],
  ["UTF-16", Buffer.from(`\uFEFF${CLEAN}`, "utf16le"), /^env.tfvars: not UTF-8 text; save it as UTF-8$/],
  ["more than 1 MiB", `# ${"x".repeat(2 ** 20)}`, /^env.tfvars: larger than 1 MiB/],
  ["33 levels", `a = ${"[".repeat(33)}${"]".repeat(33)}`, /^env.tfvars: line 1: nested more than 32 deep/],
  ["endless nesting", `a = ${"[".repeat(500_000)}`, /nested more than 32 deep/],
  ["a prototype key", `${CLEAN}tags = { __proto__ = "x" }`, /__proto__ is a reserved name/],
  ["an escaped prototype key", `${CLEAN}tags = { "\\u005f_proto__" = "x" }`, /__proto__ is a reserved name/],
  ["a key with letters set twice", `${CLEAN}tags = { Größe = 1, "Gr\\u00f6ße" = 2 }`, /line 24: Größe is set twice/],
])("%s gets one message that names the cause", async (_, content, message) => {
  expect(await refusal({ "env.tfvars": content })).toEqual([expect.stringMatching(message)]);
});

test.each([
  ['{\n"a": 1,\n}', /line 3: property name expected; write strict JSON/],
  ["[]", /not a JSON object/],
  ["", /line 1: value expected/],
  [json({}).replace("{", '{ "region": "x",'), /region is set twice/],
])("the JSON %j is refused", async (content, message) => {
  expect(await refusal({ "env.tfvars.json": content })).toEqual([expect.stringMatching(message)]);
});

test("brackets in strings, comments and heredocs are not nesting", async () => {
  const noise = "[{(".repeat(20);
  const { variables } = await load(`${CLEAN}# ${noise}\ntags = {\na = "\\"${noise}"\nb = <<X\n${noise}\nX\n}`);
  expect(variables.tags).toEqual({ a: `"${noise}`, b: `${noise}\n` });
});

test("every file's problems come together", async () => {
  expect(
    await refusal({
      "a.tfvars.json": json({ cni: "calico" }),
      "b.tfvars.json": json({ region: null }),
      "my env.tfvars": CLEAN,
    }),
  ).toEqual([
    'a.tfvars.json: cni = "calico": use one of "cilium", "flannel", "none"',
    "b.tfvars.json: region: missing; set it to text in quotes",
    expect.stringMatching(/^my env.tfvars: the file's name is the stack's; rename it/),
  ]);
});

test("hidden and other files are passed over, and a folder with none left is an error", async () => {
  expect(await refusal({ "._a.tfvars": "\0", "notes.md": "" })).toEqual([expect.stringMatching(/holds no .tfvars/)]);
  await expect(loadEnvironments(join(folderWith(), "absent"))).rejects.toThrow(/cannot be listed \(ENOENT\)/);
});

describe("two environments", () => {
  const other = { cluster_name: "other", environment: "other" };
  const pair = (a: object, b: object) => ({ "a.tfvars.json": json(a), "b.tfvars.json": json({ ...other, ...b }) });
  const pool = (name: string) => ({
    worker_count: 0,
    worker_pools: { [name]: { instance_types: ["t3.large"], min_size: 0, max_size: 1 } },
  });
  const state = { backend: { s3: { bucket: "state", key: "same" } } };

  test.each([
    [
      {},
      { cluster_name: "TEST" },
      "b.tfvars.json: cluster_name: a.tfvars.json also has the AWS names that begin with test",
    ],
    [
      {},
      { environment: "dev" },
      "b.tfvars.json: environment: a.tfvars.json also has the queue dev-events in eu-west-1",
    ],
    [state, state, "b.tfvars.json: backend: a.tfvars.json also has the state s3://state/same"],
    [pool("a-b"), { cluster_name: "test-a", ...pool("b") }, "also has the group test-a-b in eu-west-1"],
  ])("may not collide (%#)", async (a, b, message) => {
    expect(await refusal(pair(a, b))).toEqual([expect.stringContaining(message)]);
  });

  test("may not share a stack name", async () => {
    const lines = await refusal({ "a.tfvars": CLEAN, "a.tfvars.json": json({}) });
    expect(lines).toEqual([expect.stringContaining("a.tfvars also has the stack a")]);
  });

  test.each([
    [{ aws_account_id: "111111111111" }, { ...AWS, aws_account_id: "222222222222" }],
    [{}, { ...AWS, aws_profile: "prod" }],
    [{}, { environment: "dev", region: "us-east-2", availability_zones: ["us-east-2a"] }],
  ])("may share names in different accounts, and a queue's in different regions (%#)", async (a, b) => {
    expect(await loadEnvironments(folderWith(pair(a, b)))).toHaveLength(2);
  });
});
