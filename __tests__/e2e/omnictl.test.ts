import { Testing } from "cdktf";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createStack, defineEnvironment } from "../../lib";
import * as scripts from "../../lib/modules/omni/omnictl";
import { StackFiles } from "../../lib/terraform/stack-files";
import { folderWith } from "../support/folders";
import { shipped } from "../support/variables";
import { must, run } from "./rig";
import { parseWithReal, realValidate, standInValidate } from "./rig/omni/offline";
import { parseCommand } from "./rig/omni/omnictl";
import { describeWith } from "./rig/programs";
import { CHECKOUT } from "./rig/tools";

const PATCH = "machine: {env: {MARK: here}}";
const EVERYTHING = {
  worker_count: 1,
  talos_extensions: ["siderolabs/iscsi-tools"],
  config_patches: [PATCH, { machine: { nodeAnnotations: { note: "$(a) '\"${b}\n---\n" } } }],
  worker_patches: ["machine: {}\n---\napiVersion: v1alpha1\nkind: WatchdogTimerConfig\ndevice: /dev/watchdog0\n"],
  worker_pools: {
    batch: { instance_types: ["m5.large"], min_size: 0, max_size: 2, spot: true, taints: ["a=b:NoSchedule"] },
  },
};

async function template(edit = {}) {
  const stack = createStack(Testing.app(), defineEnvironment("omni", { ...(await shipped("omni")), ...edit }));
  return StackFiles.of(stack).contents["demo-omni/cluster-template.yaml"]!;
}

const saved = (text: string) => join(folderWith({ "template.yaml": text }), "template.yaml");

/** The arguments of each omnictl command in a text, as a shell reads them with every variable set. */
async function commandsIn(text: string) {
  const lines = [...text.replaceAll("\\\n", "").matchAll(/omnictl ([a-z][^\n`|;)>#]*)/g)].map(([, line]) =>
    line!.trim(),
  );
  const split = async (line: string) => {
    const words = line
      .replace(/<\w+$|\$\w+/g, "value")
      .replace(/"$/, (quote) => (line.split('"').length % 2 ? quote : ""));
    return (await must(run("sh", ["-c", `printf '%s\\n' ${words}`]))).stdout.trim().split("\n");
  };
  return Promise.all([...new Set(lines)].map(split));
}

function scenarios(validate: typeof realValidate, parse: (args: string[], cwd: string) => Promise<unknown>) {
  test.each([
    ["envs/omni.tfvars", {}],
    ["every kind of machine set and patch", EVERYTHING],
    ["a patch to the install disk", { worker_patches: ["machine: {install: {disk: /dev/xvda}}"] }],
    ["Talos 1.12", { talos_version: "v1.12.11" }],
  ])("accepts the template of %s", async (_, edit) => {
    await expect(validate(saved(await template(edit)))).resolves.toBeUndefined();
  });

  test.each<[string, string | RegExp, string, RegExp]>([
    ["an unknown key", "machineClass:", "machineKlass:", /machineKlass/],
    ["a Talos version with no v", "version: v1.13", "version: 1.13", /talos/i],
    ["a size that is no number", "size: 3", "size: many", /many|size/],
    ["a label of Omni's own", "cdktf-clusters/owner", "omni.sidero.dev/owner", /omni.sidero.dev\/owner/],
    ["two sets of one name", "name: fixed-workers", "name: batch", /duplicate/],
    ["a patch with a key that Talos lacks", PATCH, "machine: {envy: {}}", /envy/],
    ["a patch to the cluster's id", PATCH, "cluster: {id: x}", /overriding "cluster.id" is not allowed/],
    [
      "a patch that gives pods os:admin",
      PATCH,
      "machine: {features: {kubernetesTalosAPIAccess: {allowedRoles: [os:admin]}}}",
      /element "os:admin" is not allowed/,
    ],
  ])("refuses %s", async (_, from, to, message) => {
    await expect(validate(saved((await template(EVERYTHING)).replace(from, to)))).rejects.toThrow(message);
  });

  test("accepts every command line that Terraform runs", async () => {
    const commands = await commandsIn(
      Object.values(scripts)
        .filter((value) => typeof value === "string")
        .join("\n"),
    );
    expect(commands.length).toBeGreaterThan(12);
    const cwd = folderWith({ value: await template() });
    for (const args of commands) await parse(args, cwd);
  });

  test.each([
    ["an unknown flag", "cluster delete a --destroy-machines", /--destroy-machines/],
    ["a flag with no value", "get clusters --selector", /--selector/],
    ["a missing argument", "cluster delete", /accepts 1 arg\(s\), received 0/],
    ["an unknown command", "remove link a", /unknown command/],
  ])("refuses %s", async (_, line, message) => {
    await expect(parse(line.split(" "), folderWith())).rejects.toThrow(message);
  });
}

describe("the stand-in for omnictl", () => scenarios(standInValidate, async (args) => parseCommand(args)));

describeWith({ programs: ["omnictl"] }, "omnictl", () => {
  scenarios(realValidate, parseWithReal);

  test("accepts every command line of the manual", async () => {
    const page = readFileSync(join(CHECKOUT, "docs/omni.md"), "utf8");
    const commands = await commandsIn(page.replace("xargs -r omnictl delete link", "omnictl delete link <id>"));
    expect(commands.length).toBeGreaterThan(10);
    const cwd = folderWith({ "cluster-template.yaml": await template() });
    for (const args of commands) await parseWithReal(args, cwd);
  });
});
