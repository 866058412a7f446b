import { App, TerraformAsset } from "cdktf";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stageSynthesis } from "../../lib/cli/synth/staging";
import { ClusterStack } from "../../lib/terraform/stack";
import { StackFiles } from "../../lib/terraform/stack-files";
import { contentsOf } from "../support/cli";
import { folderWith } from "../support/folders";

beforeAll(stageSynthesis);

/** Two stacks, the first with a file and an asset that are named after `version`. */
function appIn(outdir: string, version: string) {
  const app = new App({ outdir });
  const [first, second] = [new ClusterStack(app, "a"), new ClusterStack(app, "b")];
  StackFiles.of(first).add(version, "text");
  new TerraformAsset(first, "asset", { path: join(folderWith({ file: "text" }), "file"), assetHash: version });
  return { app, second };
}

test("a synth removes the files that it no longer makes, and keeps everyone else's", () => {
  const out = folderWith({
    "stacks/a/charts/mine.yaml": "",
    "stacks/b/files/mine.txt": "",
    "stacks/old/cdk.tf.json": "",
  });
  appIn(out, "one").app.synth();
  const { app } = appIn(out, "two");
  app.synth();
  expect([app.outdir, app.manifest.outdir]).toEqual([out, out]);
  expect(Object.keys(contentsOf(out))).toEqual([
    "manifest.json",
    ...["assets/asset/two/file", "cdk.tf.json", "charts/mine.yaml", "files/two"].map((file) => `stacks/a/${file}`),
    ...["b/cdk.tf.json", "b/files/mine.txt", "old/cdk.tf.json"].map((file) => `stacks/${file}`),
  ]);
});

test("an error in a later stack changes no file of an earlier one", () => {
  const out = folderWith();
  appIn(out, "one").app.synth();
  const before = contentsOf(out);
  const { app, second } = appIn(out, "two");
  second.node.addValidation({ validate: () => ["is wrong"] });
  expect(() => app.synth()).toThrow("is wrong");
  expect(contentsOf(out)).toEqual(before);
  expect(readdirSync(out).sort()).toEqual(["manifest.json", "stacks"]);
});

test("a file in the way of a later stack changes no file of an earlier one", () => {
  const out = folderWith({ "stacks/a/cdk.tf.json": "{}" });
  writeFileSync(join(out, "stacks/b"), "in the way");
  const before = contentsOf(out);
  expect(() => appIn(out, "one").app.synth()).toThrow("nothing was changed");
  expect(contentsOf(out)).toEqual(before);
});
