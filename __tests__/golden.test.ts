/** Each scenario's output is committed in golden/output. After a change that you meant, run: npm test -- golden -u */
import { App } from "cdktf";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createStack, loadEnvironmentFiles } from "../lib";
import { describeEnvironment } from "../lib/cli/describe";
import { stackNameOf } from "../lib/config/files";
import { contentsOf } from "./support/cli";
import { folderWith } from "./support/folders";
import { expectGolden, GOLDEN, SCENARIOS } from "./support/golden";
import { Template } from "./support/template";

describe.each(SCENARIOS.map((file) => [stackNameOf(file), file]))("%s", (name, file) => {
  let files: Record<string, string>;
  beforeAll(async () => {
    const [environment] = await loadEnvironmentFiles([file]);
    const app = new App({ outdir: folderWith(), stackTraces: false });
    createStack(app, environment!);
    app.synth();
    files = {
      ...contentsOf(join(app.outdir, "stacks", name)),
      "describe.md": `${describeEnvironment(environment!)}\n`,
    };
  });

  test("gives its golden files", () => expectGolden(join(GOLDEN, "output", name), files));

  test("refers only to what it declares, with readable addresses and no unresolved token", () => {
    const template = new Template(JSON.parse(files["cdk.tf.json"]!));
    expect(template.danglingReferences).toEqual([]);
    expect(template.addresses.filter((address) => /_[0-9A-F]{8}$/.test(address))).toEqual([]);
    expect(template.text).not.toMatch(/TfToken|\[object |undefined|NaN/);
  });
});

test("every golden folder has a scenario", () => {
  expect(readdirSync(join(GOLDEN, "output")).sort()).toEqual(SCENARIOS.map(stackNameOf).sort());
});
