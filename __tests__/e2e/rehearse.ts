/** `npm run rehearse -- FILE`: takes a variables file through deploy and destroy, with no cloud. */
import { mkdtempSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { inspect } from "node:util";
import { stackNameOf } from "../../lib/config/files";
import { InputError } from "../../lib/core/problems";
import { loadEnvironmentFiles } from "../../lib/environments/load";
import * as steps from "./rig";
import { causeOf } from "./rig/failure";
import { goProgramsFor, installGoPrograms } from "./rig/go-programs";
import { assertCanIsolate, isIsolated, isolate } from "./rig/isolation";
import { checkMachinesJoined, checkOmniIsEmpty, supplyConfigs } from "./rig/management";
import { checkNodeConfigs, checkProxmoxIsEmpty } from "./rig/on-premises";
import { findProgram } from "./rig/programs";
import { standaloneText } from "./rig/standalone";
import { installTools } from "./rig/tools";
import { credentialsFor, playPlatform } from "./rig/vcluster/platform";

const EXTENSION = /\.tfvars(\.json)?$/;

const note = (line: string) => console.log(`    ${line}`);

/** The namespace's temporary folder goes with it, so the run inside is told the user's. */
const LOGS_DIR = process.env.REHEARSAL_LOGS_DIR ?? tmpdir();

/** Prints the cause, and saves all that is known to a file. A fault in the input is its own whole story. */
function fail(error: unknown, servers = "") {
  process.exitCode = 1;
  if (error instanceof InputError) return console.error(error.message);
  const log = join(mkdtempSync(join(LOGS_DIR, "rehearsal-")), "failure.log");
  writeFileSync(log, `${inspect(error, { maxStringLength: null })}\n${servers}`);
  console.error(`${causeOf(error instanceof Error ? error.message : String(error))}\n\nThe full log is in ${log}`);
}

async function step<T>(title: string, action: () => Promise<T>) {
  const started = Date.now();
  process.stdout.write(`${title} ... `);
  const result = await action().catch((error) => {
    console.log("FAILED\n");
    throw error;
  });
  console.log(`ok (${Math.round((Date.now() - started) / 1000)} s)`);
  return result;
}

/** The programs that this stack needs and that the rig has only a stand-in for. */
function standInsOf(rig: steps.Rig) {
  const missing = {
    "The talos provider": rig.uses("talos") && !rig.talos.realProvider,
    talhelper: rig.stack.output?.talconfig && !findProgram("talhelper"),
    omnictl: rig.stack.variable?.omni_join_config && !findProgram("omnictl"),
  };
  return Object.entries(missing).flatMap(([name, isMissing]) => (isMissing ? [name] : []));
}

async function rehearse(file: string) {
  const name = stackNameOf(file);
  const variables = await standaloneText(file);
  const env = await credentialsFor(variables);
  const rig = await step(`Synthesize ${name}`, () => steps.Rig.start({ name, variables, env }));
  try {
    rig.synthOutput.split("\n").filter(Boolean).forEach(note);
    rig.charts.map(steps.describeChart).forEach(note);
    standInsOf(rig).forEach((name) => note(`${name}: a stand-in, as it is not in PROGRAMS_DIR`));
    if (await steps.provideExistingVpc(rig)) note("existing_vpc: a VPC made in moto takes its place");
    for (const variable of await steps.provideAccount(rig)) note(`${variable}: assumed to exist, and made in moto`);
    for (const image of await steps.provideImportedImages(rig))
      note(`${image}: assumed to be in the account, as after \`clusters image import ${name}\``);
    if (await playPlatform(rig))
      note("auto_nodes: a stand-in emulates the platform, with made-up credentials and certificate");
    const before = rig.uses("aws") ? await steps.inventory(rig.aws) : undefined;
    const audit = before && new steps.DeployAudit(rig.aws);

    const { output } = await step("cdktf deploy", () => rig.deploy());
    output.match(/Resources: \d+ added/)?.forEach(note);
    const { aws_instance, aws_launch_template } = rig.stack.resource;
    if ((aws_instance || aws_launch_template) && rig.uses("talos")) {
      const found = await step("User data passes talosctl validate --strict", () => steps.checkUserData(rig));
      for (const { kind, name, bytes } of found) note(`${kind} ${name}: ${bytes} bytes`);
    }
    if (rig.stack.resource.talos_machine_configuration_apply?.cluster_install) {
      const configs = await step("Each node's config passes talosctl validate --strict", () => checkNodeConfigs(rig));
      note(Object.keys(configs).join(", "));
    }
    const onOmni = Boolean(rig.stack.variable?.omni_join_config);
    if (onOmni) {
      const sets = await step("Each machine is in a machine set with a valid config", () => checkMachinesJoined(rig));
      for (const [set, machines] of Object.entries(sets)) note(`${set}: ${machines}`);
    }
    if (rig.stack.output?.talconfig) {
      const configs = await step("Configs from talconfig pass talosctl validate --strict", () => supplyConfigs(rig));
      note(Object.keys(configs).join(", "));
      if (aws_launch_template) await step("cdktf deploy, with the pools' configs", () => rig.deploy());
    }
    await step("A second plan is empty", () => steps.checkPlanIsEmpty(rig));
    await step("cdktf destroy, with deletion protection off", () => steps.unprotectAndDestroy(rig));
    if (before) {
      const kept = await step("Nothing is left in the account", () => steps.checkNothingLeft(rig, before));
      for (const id of kept)
        note(
          `${id}: ${id.startsWith("snap-") ? "a data volume's final snapshot" : "the bucket of backups"}, kept on purpose`,
        );
    }
    if (audit) {
      const policies = await steps.deployPolicies(rig);
      await step("clusters policy allows every request", () => steps.checkRequestsAreAllowed(audit, policies));
    }
    if (onOmni) await step("No cluster or class is left in Omni", () => checkOmniIsEmpty(rig));
    if (rig.uses("proxmox")) await step("Nothing is left on Proxmox", () => checkProxmoxIsEmpty(rig));
    console.log(`\n${name} passed the rehearsal, against emulators and stand-ins.`);
  } catch (error) {
    fail(error, rig.uses("aws") ? `\nmoto's log:\n${rig.aws.log}` : "");
  } finally {
    await rig.stop();
  }
}

async function main([argument, ...more]: string[]) {
  if (!argument || more.length > 0 || !EXTENSION.test(argument)) {
    throw new InputError(["Usage: npm run rehearse -- FILE, where FILE ends in .tfvars or .tfvars.json"]);
  }
  // npm runs scripts in the project's root, and says in INIT_CWD where the user was.
  const file = resolve(process.env.INIT_CWD ?? ".", argument);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw new InputError([`There is no file ${file}.`]);
  // Before any tool is installed, and so that messages name the user's file and not the rig's copy.
  const environments = await loadEnvironmentFiles([file]);
  if (isIsolated()) return rehearse(file);

  assertCanIsolate();
  installTools();
  installGoPrograms(environments.flatMap(goProgramsFor));
  process.exitCode = await isolate({
    command: () => [
      "env",
      `REHEARSAL_LOGS_DIR=${LOGS_DIR}`,
      process.execPath,
      "--require",
      "tsx/cjs",
      __filename,
      file,
    ],
    onOutput: (text) => process.stdout.write(text),
  });
}

// The emulators answer from this process, so one of them may throw outside any step.
process.on("uncaughtException", (error) => {
  console.log("FAILED\n");
  fail(error);
  process.exit();
});
main(process.argv.slice(2)).catch(fail);
