import { App } from "cdktf";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ClusterStack } from "../../lib";
import { StackFiles } from "../../lib/terraform/stack-files";
import { folderWith } from "../support/folders";

function appWith(outdir: string, files: Record<string, string>) {
  const app = new App({ outdir, skipValidation: true });
  const stack = new ClusterStack(app, "own");
  StackFiles.of(stack);
  return { app, stack, paths: Object.entries(files).map(([name, text]) => StackFiles.of(stack).add(name, text)) };
}

const listing = (dir: string) => readdirSync(dir, { recursive: true, encoding: "utf8" }).sort();

test("files are written by app.synth() and not before, and stale ones go", () => {
  const outdir = folderWith();
  const dir = join(outdir, "stacks/own");
  const { app, paths } = appWith(outdir, { "a.txt": "${a}", "sub/b.txt": "b" });
  expect(listing(outdir)).toEqual(["stacks"]);
  app.synth();
  expect(paths.map((path) => readFileSync(join(dir, path), "utf8"))).toEqual(["${a}", "b"]);

  appWith(outdir, { "a.txt": "a" }).app.synth();
  expect(listing(dir)).toEqual(["cdk.tf.json", "files", "files/a.txt"]);
  appWith(outdir, {}).app.synth();
  expect(listing(dir)).toEqual(["cdk.tf.json"]);
});

test("a name must be new, and stay inside the folder", () => {
  const files = StackFiles.of(appWith(folderWith(), { "a.txt": "a" }).stack);
  expect(() => files.add("a.txt", "")).toThrow("added twice");
  for (const name of ["../a", "/a", "a//b", ""]) expect(() => files.add(name, "")).toThrow("not a plain relative path");
});
