import { mkdirSync, readdirSync, readFileSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { instance, plan } from "../../cli/review/plans";
import { contentsOf } from "../../support/cli";
import { folderWith } from "../../support/folders";
import { must, run, shippedVariables } from "../rig";
import { Project } from "../rig/project";
import { CHECKOUT } from "../rig/tools";

const PAGE = 4096;
const CLUSTERS = `node ${CHECKOUT}/loader/clusters.js`;
const NO_SPACE = /^error: .*no space left on device/m;

/** The project is on an ordinary disk, and its output folder is a small file system. */
const project = new Project(folderWith(), "metal");
const disk = join(project.dir, "cdktf.out");
const filler = join(disk, "filler");

beforeEach(async () => {
  project.writeVariables(shippedVariables("metal"));
  await must(run("mount", ["-t", "tmpfs", "-o", "size=1m", "tmpfs", disk]));
});
afterEach(() => must(run("umount", [disk])));

const shell = (command: string, env = {}) => run("sh", ["-c", command], { cwd: project.dir, env });
const snapshot = () => ({ paths: readdirSync(disk, { recursive: true }).sort(), texts: contentsOf(disk) });

function leaveFree(pages: number) {
  rmSync(filler, { force: true });
  writeFileSync(filler, Buffer.alloc((statfsSync(disk).bavail - pages) * PAGE));
}

/** Runs a command that must fail with our message, and leave every file and folder on the disk as it was. */
async function expectRefusal(command: string, env = {}) {
  const before = snapshot();
  const { code, output } = await shell(command, env);
  expect(output).toMatch(NO_SPACE);
  expect(output).not.toMatch(/^\s+at /m);
  expect(code).toBe(1);
  expect(snapshot()).toEqual(before);
}

describe.each(["npm run -s synth", `${CLUSTERS} synth`])("%s", (synth) => {
  test("leaves the earlier output whole at every shortage of space, and then succeeds", async () => {
    await must(shell(synth));
    const { blocks, bavail } = statfsSync(disk);
    const needed = blocks - bavail;
    const edited = shippedVariables("metal").replace(/^(cluster_name\s*=\s*)".*"/m, '$1"renamed-to-a-longer-name"');
    project.writeVariables(edited);
    writeFileSync(join(project.dir, "envs/proxmox.tfvars"), shippedVariables("proxmox"));
    for (const pages of [0, needed >> 1, needed]) {
      leaveFree(pages);
      await expectRefusal(synth);
    }
    rmSync(filler);
    await must(shell(synth));
    expect(readdirSync(disk).sort()).toEqual(["manifest.json", "stacks"]);
    expect(await shell(`${CLUSTERS} synth --check`)).toMatchObject({ code: 0 });
  });
});

test("cdktf synth leaves the earlier output whole", async () => {
  await must(shell("npm run -s synth"));
  writeFileSync(join(project.dir, "envs/proxmox.tfvars"), shippedVariables("proxmox"));
  leaveFree(1);
  const before = snapshot();
  const { ok, output } = await shell(`${CHECKOUT}/node_modules/.bin/cdktf synth`);
  expect([ok, output]).toEqual([false, expect.stringContaining("nothing was changed")]);
  expect(snapshot()).toEqual(before);
});

test("clusters synth says so when its temporary folder is full", async () => {
  leaveFree(0);
  await expectRefusal(`${CLUSTERS} synth`, { TMPDIR: disk });
});

test.each([0, 3])("init, with room for %i files, leaves the folder as it was", async (pages) => {
  mkdirSync(join(disk, "shop"));
  leaveFree(pages);
  await expectRefusal(`${CLUSTERS} init ${disk}/shop --platform aws --package file:clusters.tgz`);
});

test.each([
  ["review plan.json", 0],
  ["review plan.json", 1],
  ["describe metal", 0],
])("%s fails if its output does not fit in %i pages", async (command, pages) => {
  const workers = Array.from({ length: 200 }, (_, index) => instance(`wn-${index}`, "create"));
  writeFileSync(join(project.dir, "plan.json"), JSON.stringify(plan(workers)));
  leaveFree(pages);
  const { code, output } = await shell(`${CLUSTERS} ${command} > ${disk}/out.md`);
  expect(readFileSync(join(disk, "out.md"))).toHaveLength(pages * PAGE);
  expect(output).toMatch(NO_SPACE);
  expect(output).not.toMatch(/^\s+at /m);
  expect(code).toBe(1);
});
