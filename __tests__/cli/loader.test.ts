import fc from "fast-check";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { serialize } from "node:v8";
import { exec, ROOT } from "../support/cli";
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
  let sound: Buffer;
  beforeAll(async () => {
    dir = folderWith({ "main.ts": PROGRAM });
    await run(dir);
    file = join(cacheFolder(dir), readdirSync(cacheFolder(dir))[0]!);
    sound = readFileSync(file);
  });

  test.each<[string, () => Buffer]>([
    ["is empty", () => Buffer.alloc(0)],
    ["is cut short", () => sound.subarray(0, -100)],
    ["holds another value", () => serialize(7)],
    ["has other code", () => Buffer.from(sound.toString("latin1").replaceAll("hello", "HELLO"), "latin1")],
    ["has damaged bytecode", () => Buffer.from(sound).fill(0xff, sound.length - 400, sound.length - 50)],
  ])("that %s is made again, and then used", async (_, damaged) => {
    writeFileSync(file, damaged());
    expect(await run(dir)).toEqual(RAN);
    expect(readFileSync(file).equals(damaged())).toBe(false);
    const { ino } = statSync(file);
    expect(await run(dir)).toEqual(RAN);
    expect(statSync(file).ino).toBe(ino);
  });

  test("changes no result, wherever the damage is", async () => {
    const property = fc.asyncProperty(fc.nat(sound.length - 16), fc.nat(255), async (start, byte) => {
      writeFileSync(file, Buffer.from(sound).fill(byte, start, start + 16));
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
