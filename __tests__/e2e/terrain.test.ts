import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { environmentFiles, stackNameOf } from "../../lib/config/files";
import { contentsOf } from "../support/cli";
import { ENVS } from "../support/variables";
import { must, run } from "./rig";
import { exampleProgram } from "./rig/app-rig";
import { PROJECTS, TERRAIN } from "./support/installed";
import { copyOf, describeInstalled } from "./support/installed-tests";

const APP = ["--require", "cdktf-clusters/register", "main.ts"];

/** Each file that a project's app writes for its stacks, and the versions that they are stamped with. */
async function outputOf(project: string, program?: string) {
  const cwd = copyOf(project);
  cpSync(ENVS, join(cwd, "envs"), { recursive: true });
  if (program) writeFileSync(join(cwd, "main.ts"), program);
  await must(run("node", APP, { cwd }));
  const stamps = new Set<string>();
  const files = Object.entries(contentsOf(join(cwd, "cdktf.out/stacks"))).map(([name, text]) => {
    if (!name.endsWith("cdk.tf.json")) return [name, text];
    const json = JSON.parse(text);
    stamps.add(json["//"].metadata.version);
    delete json["//"].metadata.version;
    return [name, json];
  });
  return { files: Object.fromEntries(files), stamps: [...stamps] };
}

describeInstalled("a project that `clusters init --terrain` made", () => {
  test("gives every shipped environment the same output as CDKTF does, but for the version", async () => {
    const [cdktf, terrain] = await Promise.all([outputOf(PROJECTS.tarball.dir), outputOf(TERRAIN)]);
    expect([cdktf.stamps, terrain.stamps]).toEqual([["0.21.0"], ["0.24.0"]]);
    expect(Object.keys(terrain.files)).toEqual(
      expect.arrayContaining(environmentFiles(ENVS).map((file) => `${stackNameOf(file)}/cdk.tf.json`)),
    );
    expect(terrain.files).toEqual(cdktf.files);
  });

  test("and so too stacks that refer to each other", async () => {
    const [cdktf, terrain] = await Promise.all(
      [PROJECTS.tarball.dir, TERRAIN].map((dir) => outputOf(dir, exampleProgram("two-stacks"))),
    );
    expect(terrain!.files).toEqual(cdktf!.files);
  });

  test("has valid types, and passes its test", async () => {
    const cwd = copyOf(TERRAIN);
    for (const script of ["typecheck", "test"]) await must(run("npm", ["run", script], { cwd }));
  });

  test("refuses a block from `cdktn` under its own name, which is a second copy", async () => {
    const cwd = copyOf(TERRAIN);
    const stacks = readFileSync(join(cwd, "stacks.ts"), "utf8");
    const mixed = stacks.replace(
      "createStack(app, environment)",
      'new (require("cdktn").TerraformLocal)(createStack(app, environment), "mine", 1)',
    );
    writeFileSync(join(cwd, "stacks.ts"), mixed);
    const { code, stderr } = await run("node", APP, { cwd });
    expect([code, stderr]).toEqual([
      1,
      expect.stringMatching(/\nerror: aws\/mine: comes from a second copy of cdktf or cdktn[^\n]*\n$/),
    ]);
  });
});
