import { parse } from "@cdktf/hcl2json";
import fc from "fast-check";
import { parseVariables } from "../../lib/config/read";
import { loaded, overAws } from "../support/files";
import { AWS, errors, synth } from "../support/variables";

const values = (map: string) => `addons = { cilium = { values = ${map} } }`;
const LONG = "12345678901234567890";

test("keys and heredoc markers may hold any letters", async () => {
  const { variables } = await loaded(overAws("tags = {\nGröße = 1\nStraße = 2\n名前 = <<ÉTÉ\ne = {\ne = {\nÉTÉ\n}"));
  expect(variables.tags).toEqual({ Größe: "1", Straße: "2", 名前: "e = {\ne = {\n" });
});

describe("numbers", () => {
  test.each([LONG, `-${LONG}`, "9007199254740993", `0.${LONG}1`, `1${"0".repeat(21)}`, "1e400"])(
    "%s keeps its digits as a tag, in HCL and JSON",
    async (digits) => {
      const json = JSON.stringify({ ...AWS, tags: { a: 0 } }).replace('"a":0', `"a":${digits}`);
      for (const files of [overAws(`tags = { a = ${digits} }`), { "env.tfvars.json": json }]) {
        expect((await loaded(files)).variables.tags).toEqual({ a: digits });
      }
    },
  );

  test.each([
    [values(`{ a = [${LONG}] }`), "addons.cilium.values.a[0]"],
    [`config_patches = [{ machine = { sysctls = { a = ${LONG} } } }]`, "config_patches[0].machine.sysctls.a"],
    [`backend = { s3 = { a = ${LONG} } }`, "backend.s3.a"],
  ])("a long one is refused in %s", async (text, path) => {
    expect((await loaded(overAws(text))).errors).toEqual([
      `env.tfvars: ${path}: has more digits than a number keeps; put it in quotes to pass it as text, or round it`,
    ]);
  });

  test("those that lose nothing stay numbers", async () => {
    const found = await loaded(overAws(values("{ a = [9007199254740991, 1.50, 1e30, 0, 0.0, 0.05, 100, -7] }")));
    expect(found.variables.addons.cilium.values.a).toEqual([9007199254740991, 1.5, 1e30, 0, 0, 0.05, 100, -7]);
    expect(found.warnings).toEqual([]);
  });

  test("a leading zero is decimal, with a warning", async () => {
    const found = await loaded(
      overAws('config_patches = [{ machine = { files = [{ op = "append", permissions = 0644 }] } }] # 0755'),
    );
    expect(found.variables.config_patches[0].machine.files).toEqual([{ op: "append", permissions: 644 }]);
    expect(found.warnings).toEqual([
      'env.tfvars: config_patches[0].machine.files[0].permissions: 0644 is read as the decimal 644; write 420 for the octal number, "0644" for text, or drop the zero',
    ]);
  });
});

describe("long text, which is masked for the parser", () => {
  const textOf = (...pieces: string[]) =>
    fc
      .array(fc.constantFrom("$", "%", "$${", "%%{", "}", "a", "é", " ", "\t", ...pieces), { maxLength: 20 })
      .map((parts) => parts.join(""));
  const literals = fc.oneof(
    textOf("\\n", '\\"', "\\\\", "\\u0024").map((text) => `"${text}${"$a".repeat(500)}"`),
    fc
      .tuple(fc.constantFrom("<<", "<<-"), textOf("\n", "\n  ", "\n   ", '"', "\\", "E1"))
      .map(([start, text]) => `${start}E\n  ${text}\n${"   $a\n".repeat(250)} E`),
  );

  test("is read as the parser alone reads it", () =>
    fc.assert(
      fc.asyncProperty(literals, async (literal) => {
        const { a } = await parse("file", `a = ${literal}\n`);
        const { raw, problems } = await parseVariables(`a = ${literal}`, "hcl");
        expect([raw, problems]).toEqual([{ a: a.replace(/\$(\$\{)|%(%\{)/g, "$1$2") }, []]);
      }),
      { seed: 1, numRuns: 60 },
    ));

  test("still has its expressions refused, and keeps the numbers of later lines", async () => {
    const heredoc = `a = <<E\n${"x\n".repeat(600)}\${b}\nE\n`;
    expect((await parseVariables(heredoc, "hcl")).problems).toMatchObject([
      { path: ["a"], message: expect.stringContaining("holds an expression") },
    ]);
    expect((await parseVariables(`${heredoc}b = = 1`, "hcl")).problems[0]!.message).toMatch(/^line 604: /);
  });
});

describe("the names of JavaScript's own properties", () => {
  const pool = { instance_types: ["t3.large"], min_size: 0, max_size: 1 };

  test.each(["constructor", "toString", "hasOwnProperty"])("%s is a tag and a label like any other", (name) => {
    const variables = (key: string) => ({
      ...AWS,
      tags: { [key]: "a" },
      worker_count: 0,
      worker_pools: { p: { ...pool, labels: { [key]: "b" } } },
    });
    expect(synth(variables(name)).text.split(name).length).toBe(
      synth(variables("plainName")).text.split("plainName").length,
    );
  });

  test("constructor names a node, and a pool unless it has a group", () => {
    const nodes = { constructor: { role: "control-plane" } };
    expect(synth({ ...AWS, nodes }).text).toContain('"constructor"');
    const pools = { ...AWS, worker_count: 0, worker_pools: { constructor: pool } };
    expect(errors(pools)).toEqual(["worker_pools.constructor: CDKTF reserves this name; choose another"]);
    const limited = { constructor: { instance_types: ["t3.large"], limits: { cpu: 8 } } };
    expect(synth({ ...AWS, worker_count: 0, autoscaler: "karpenter", worker_pools: limited }).text).toContain(
      "node_pool_constructor",
    );
  });

  test("a removed node named constructor is released like any other", () => {
    const text = (name: string) => synth({ ...AWS, remove_nodes: [name] }).text;
    expect(text("constructor")).toBe(text("constructed").replaceAll("constructed", "constructor"));
  });
});

describe("what looks like a CDKTF token", () => {
  test.each([
    ['"$${TfToken[TOKEN.1]}"', '$${TfToken${""}[TOKEN.1]}'],
    ['"\\u0024{Tf\\u0054oken[TOKEN.1]}"', '$${TfToken${""}[TOKEN.1]}'],
    ['"#{TfToken[TOKEN.1]}"', '#{TfToken${""}[TOKEN.1]}'],
    ['"&{TfToken[TOKEN.1]}"', '&{TfToken${""}[TOKEN.1]}'],
  ])("%s is text in a tag and in values", async (written, template) => {
    const stack = (await loaded(overAws(`tags = { a = ${written} }\n${values(`{ ${written} = [${written}] }`)}`)))
      .synth!();
    expect(stack.only("aws_vpc").tags.a).toBe(template);
    expect(stack.release("cilium").values.at(-1).split(template)).toHaveLength(3);
    expect(stack.text).not.toContain("\u3164");
  });

  test("is text when JSON escapes it", async () => {
    const json = JSON.stringify({ ...AWS, tags: { a: "@" } }).replace("@", "\\u0024{\\u0054fToken[TOKEN.1]}");
    expect((await loaded({ "env.tfvars.json": json })).synth!().only("aws_vpc").tags.a).toBe(
      '$${TfToken${""}[TOKEN.1]}',
    );
  });

  test.each([
    'backend = { s3 = { key = "#{Tf\\u0054oken[TOKEN.1]}" } }',
    "backend = { s3 = { max_retries = -123456789 } }",
    'config_patches = ["machine: {} # $${TfToken[TOKEN.1]}"]',
    'tags = { a = "String Map Token Value" }',
    'tags = { a = "x-1.888154589708815e+289" }',
    values("{ a = -1.888154589708815e+289 }"),
  ])("is refused in %s", async (text) => {
    expect((await loaded(overAws(text))).errors).toEqual([expect.stringContaining("one of its own tokens")]);
  });
});

test("a file that is skipped for its extension gets a warning", async () => {
  const missed = ["a.json", "a.TFVARS", "a.tfvar", "a.tfvars.txt", "a.yaml"];
  const others = ["README.md", ".a.yaml", "a.tfvars~", "#a.tfvars#", "a.tfvars.bak", "x.json/a.yaml", "x.tfvars/a"];
  const files = Object.fromEntries([...missed, ...others].map((name) => [name, ""]));
  const { warnings } = await loaded({ ...files, "env.tfvars.json": AWS });
  expect(warnings!.map((line) => line.split(": skipped")[0]).sort()).toEqual(missed.sort());
  expect((await loaded({ "a.tfvar": "" })).errors[1]).toMatch(/^a.tfvar: skipped, as its name does not end in/);
});
