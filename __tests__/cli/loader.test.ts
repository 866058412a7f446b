import fc from "fast-check";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { serialize } from "node:v8";
import { clone, contentsOf, exec, ROOT } from "../support/cli";
import { folderWith } from "../support/folders";

const PROGRAM = 'const greet = (name: string): string => `hello, ${name}`;\nconsole.log(greet("cache"));\n';
const RAN = { code: 0, stdout: "hello, cache\n", stderr: "" };

/** At this log level the loader leaves cdktf unloaded, which keeps the cache small. */
const run = (dir: string, limit = "") =>
  exec("sh", ["-c", `${limit} "$0" --require "$1" main.ts`, process.execPath, join(ROOT, "register.js")], dir, {
    CDKTF_LOG_LEVEL: "debug",
  });

const cacheFolder = (dir: string) => join(dir, "node_modules/.cache/cdktf-clusters");

describe("a damaged cache", () => {
  let dir: string;
  let file: string;
  let intact: Buffer;
  beforeAll(async () => {
    dir = folderWith({ "main.ts": PROGRAM });
    await run(dir);
    file = join(cacheFolder(dir), readdirSync(cacheFolder(dir))[0]!);
    intact = readFileSync(file);
  });

  test.each<[string, () => Buffer]>([
    ["is empty", () => Buffer.alloc(0)],
    ["is cut short", () => intact.subarray(0, -100)],
    ["holds another value", () => serialize(7)],
    ["has other code", () => Buffer.from(intact.toString("latin1").replaceAll("hello", "HELLO"), "latin1")],
    ["has damaged bytecode", () => Buffer.from(intact).fill(0xff, intact.length - 400, intact.length - 50)],
  ])("that %s is made again, and then used", async (_, damaged) => {
    writeFileSync(file, damaged());
    expect(await run(dir)).toEqual(RAN);
    expect(readFileSync(file).equals(damaged())).toBe(false);
    const { ino } = statSync(file);
    expect(await run(dir)).toEqual(RAN);
    expect(statSync(file).ino).toBe(ino);
  });

  test("changes no result, wherever the damage is", async () => {
    const property = fc.asyncProperty(fc.nat(intact.length - 16), fc.nat(255), async (start, byte) => {
      writeFileSync(file, Buffer.from(intact).fill(byte, start, start + 16));
      expect(await run(dir)).toEqual(RAN);
    });
    await fc.assert(property, { seed: 1, numRuns: 8, endOnFailure: true });
  });
});

test("a cache that does not fit leaves no file behind", async () => {
  const dir = folderWith({ "main.ts": PROGRAM });
  expect(await run(dir, "ulimit -f 1;")).toEqual(RAN);
  expect(readdirSync(cacheFolder(dir))).toEqual([]);
});

const REGISTER = join(ROOT, "register.js");
const node = (dir: string, preload: string, env = {}) =>
  exec(process.execPath, ["--require", preload, "main.ts"], dir, env);

test("stack traces have the lines of the source, in a user's code and in ours, also from the cache", async () => {
  const dir = clone();
  const padding = "interface Gone {\n  readonly a: string;\n}\n\n";
  writeFileSync(join(dir, "lib/fail.ts"), `${padding}export function fail(): never {\n  throw new Error("x");\n}\n`);
  writeFileSync(join(dir, "main.ts"), `import { fail } from "./lib/fail";\n${padding}${padding}fail();\n`);
  for (const attempt of ["compiled", "cached"]) {
    const { stderr } = await node(dir, "./register.js");
    expect([attempt, ...stderr.match(/(?<=at .*)\w+\.ts:\d+:/g)!]).toEqual([attempt, "fail.ts:6:", "main.ts:10:"]);
  }
});

test("every kind of token, and a zipped asset, come out as they do without the loader", async () => {
  const program = `
    import { App, AssetType, Fn, Lazy, TerraformAsset, TerraformLocal, TerraformOutput, TerraformStack, TerraformVariable, Token } from "cdktf";
    import { Vpc } from "@cdktf/provider-aws/lib/vpc";
    import { AwsProvider } from "@cdktf/provider-aws/lib/provider";
    const app = new App({ stackTraces: false });
    const [one, two] = ["one", "two"].map((name) => new TerraformStack(app, name));
    new AwsProvider(one, "aws");
    const vpc = new Vpc(one, "vpc", { tags: { a: "b" } });
    const input = new TerraformVariable(one, "input", {});
    const values = {
      text: "x-" + vpc.id, number: vpc.ipv4NetmaskLength, numberAsText: "n" + input.numberValue, list: input.listValue,
      numbers: Token.asNumberList(input.value), map: Token.asStringMap(input.value), anyMap: Token.asAnyMap(input.value),
      numberMap: Token.asNumberMap(input.value), booleanMap: Token.asBooleanMap(input.value), flag: input.booleanValue,
      key: { [vpc.id]: 1 }, lazy: Lazy.anyValue({ produce: () => ({ deep: [vpc.arn, undefined] }) }),
      call: Fn.join(",", [vpc.id, "b"]), plain: [-1, 1e300, "1e+300", null, undefined, { gone: undefined }, [[]]],
    };
    for (const [name, value] of Object.entries(values)) new TerraformLocal(one, name, { nested: [value] });
    new TerraformOutput(two, "across", { value: { id: vpc.id, list: input.listValue } });
    new TerraformAsset(one, "zip", { path: process.cwd() + "/asset", type: AssetType.ARCHIVE });
    app.synth();`;
  const [ours, plain] = await Promise.all(
    [REGISTER, require.resolve("tsx/cjs")].map(async (preload) => {
      const dir = folderWith({ "main.ts": program, "asset/a.txt": "a", "cdktf.json": "{}" });
      expect(await node(dir, preload, { NODE_PATH: join(ROOT, "node_modules") })).toMatchObject({ code: 0 });
      const files = Object.entries(contentsOf(join(dir, "cdktf.out")));
      return files.map(([name, text]) => [name, name.endsWith(".zip") ? text.slice(0, 2) : text.replaceAll(dir, "")]);
    }),
  );
  expect(ours).toEqual(plain);
  expect(ours).toContainEqual([expect.stringMatching(/\.zip$/), "PK"]);
  expect(String(ours)).toContain("terraform_remote_state");
});
