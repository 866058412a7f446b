/** Synth's model of Talos against the real talosctl, and its tables against the real Kubernetes components. */
import fc from "fast-check";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import { wantedConfigs } from "../../lib/cli/check/configs";
import { Talosctl } from "../../lib/cli/check/talosctl";
import { parseEach } from "../../lib/config/parse";
import { ADMISSION_PLUGINS, FEATURE_GATES } from "../../lib/modules/talos/checks/names/features";
import { FLAGS } from "../../lib/modules/talos/checks/names/flags";
import { namesIn } from "../../lib/modules/talos/checks/names/releases";
import { documentsOf, get, leavesOf } from "../../lib/modules/talos/model/config";
import { platformNamed } from "../../lib/platforms";
import { Setting } from "../../lib/spec/setting";
import { folderWith } from "../support/folders";
import { configOf, wantedConfig } from "../support/machines";
import { PROXMOX } from "../support/on-premises";
import { ACCEPTED, document, REFUSED_BY_TALOS, REFUSED_FOR_THE_NODE } from "../support/patches";
import { patchedEnvironment } from "../support/random-patches";
import { errors, warnings } from "../support/variables";
import { must, run } from "./rig";
import { CHECKOUT, KUBERNETES_VERSION } from "./rig/tools";

let talosctl: Talosctl;
beforeAll(async () => ({ talosctl } = await Talosctl.start(folderWith())));

/** Talos's verdict on every config of a cluster, whatever synth says of it. */
async function talosFaults(variables: any) {
  const platform = platformNamed(variables.platform ?? "aws");
  const spec: any = platform.resolve(new Setting(parseEach(platform.variables, variables).values), "test");
  const machines = platform.machines!(spec);
  const faults = await Promise.all(
    wantedConfigs(machines).map((config) => talosctl.faultsOf(spec, machines.platform, config)),
  );
  return faults.flat();
}

test.each(REFUSED_BY_TALOS)("Talos refuses it too: %s", async (_, variables) => {
  expect(await talosFaults(variables)).not.toEqual([]);
});

test.each([...ACCEPTED, ...REFUSED_FOR_THE_NODE])("Talos accepts: %s", async (_, variables) => {
  expect(await talosFaults(variables)).toEqual([]);
});

test("Talos accepts every random environment that synth accepts", async () => {
  let accepted = 0;
  const property = fc.asyncProperty(patchedEnvironment, async (variables) => {
    // A setting that may come from a secret patch is only warned of.
    fc.pre(errors(variables).length === 0 && !warnings(variables).some((line) => line.includes("secret patch")));
    accepted++;
    expect(await talosFaults(variables)).toEqual([]);
  });
  const numRuns = Number(process.env.PROPERTY_RUNS ?? 25);
  await fc.assert(property, { seed: Number(process.env.PROPERTY_SEED ?? 1), numRuns, endOnFailure: true });
  expect(accepted).toBe(numRuns);
}, 3_600_000);

test("synth merges as Talos does, and joins what both sides need", async () => {
  const plugin = "{name: PodSecurity, configuration: {exemptions: {namespaces: [kube-system, storage]}}}";
  const variables = {
    ...PROXMOX,
    config_patches: [
      `cluster: {apiServer: {admissionControl: [${plugin}], extraArgs: {enable-admission-plugins: AlwaysPullImages}}}`,
      "machine: {certSANs: [a.corp], features: {hostDNS: {resolveMemberNames: true}}}",
      document("LinkConfig", "name: net0, mtu: 9000, addresses: [{address: 10.9.0.2/24}]"),
    ],
  };
  const dir = folderWith();
  const patches = wantedConfig(variables, "cp-01").patches.flatMap((patch) => ["--config-patch-control-plane", patch]);
  await must(
    run("talosctl", [
      "gen",
      "config",
      "a",
      "https://a.invalid:6443",
      "--with-docs=false",
      "--output",
      dir,
      "--output-types",
      "controlplane,talosconfig",
      ...patches,
    ]),
  );
  const text = readFileSync(join(dir, "controlplane.yaml"), "utf8");
  const [real, model] = [Object.assign({}, ...documentsOf(text)), configOf(variables, "cp-01")];
  expect(parseAllDocuments(text).length).toBeGreaterThan(4);
  for (const path of leavesOf(model)) expect([path, get(real, path)]).toEqual([path, get(model, path)]);
  expect(real.cluster.apiServer.admissionControl[0].configuration.exemptions.namespaces).toEqual([
    "kube-system",
    "storage",
  ]);
  expect(real.cluster.apiServer.extraArgs["enable-admission-plugins"]).toBe(
    "AlwaysPullImages,ExtendedResourceToleration",
  );
});

describe("clusters check", () => {
  const check = (args: string[], env = {}) =>
    run(process.execPath, [join(CHECKOUT, "loader/clusters.js"), "check", ...args], { env });
  const envs = (variables: object) => ["--envs", folderWith({ "site.tfvars.json": JSON.stringify(variables) })];

  test("accepts the shipped environments", async () => {
    const { stdout } = await must(check(["--envs", join(CHECKOUT, "envs")]));
    expect(stdout).toContain("aws: valid for cp-01, cp-02, cp-03");
    expect(stdout).toContain("eks: has no Talos nodes");
  });

  test("finds what only Talos knows, and names the nodes", async () => {
    const volume = document(
      "UserVolumeConfig",
      "name: a, provisioning: {minSize: 1GB, diskSelector: {match: disk.serail == 'a'}}",
    );
    const { code, output } = await check(["site", ...envs({ ...PROXMOX, control_plane_patches: [volume] })]);
    expect(code).toBe(1);
    expect(output).toMatch(/site: Talos refuses the config of cp-01, cp-02, cp-03:\n.*serail/);
    expect(output).not.toMatch(/wn-01|\n +at /);
  });

  test("applies the shell's secret patches, and never prints them", async () => {
    const args = envs({ ...PROXMOX, config_patches: [document("ExtensionServiceConfig", "name: a")] });
    const withSecret = (fields: string) =>
      check(args, {
        TF_VAR_secret_config_patches: JSON.stringify([document("ExtensionServiceConfig", `name: a, ${fields}`)]),
      });
    expect((await withSecret("environment: [A=hunter2]")).code).toBe(0);
    const { code, output } = await withSecret("enviroment: [A=hunter2]");
    expect(code).toBe(1);
    expect(output).not.toContain("hunter2");
  });

  test("says what to install if there is no talosctl", async () => {
    // The project's app needs Node, which may share a folder with talosctl.
    const PATH = folderWith();
    symlinkSync(process.execPath, join(PATH, "node"));
    const { code, output } = await check(envs(PROXMOX), { PATH });
    expect([code, output.trim()]).toEqual([
      1,
      expect.stringMatching(/^error: talosctl cannot be run.*put it on PATH$/),
    ]);
  });
});

describe(`the tables for Kubernetes ${KUBERNETES_VERSION}`, () => {
  const helpOf = async (program: string) => (await run(program, ["--help"])).output;

  test.each(Object.entries(FLAGS))("have every flag of %s, and no other", async (program, table) => {
    const listed = [...(await helpOf(program)).matchAll(/^ +(?:-\w, )?--([\w-]+)/gm)].map((match) =>
      match[1]!.replaceAll("_", "-"),
    );
    const ours = namesIn(table, KUBERNETES_VERSION);
    expect(listed.filter((flag) => !ours.includes(flag)).sort()).toEqual(["help", "version"]);
    // The last flag stops the program while it parses, so it never starts.
    for (const hidden of ours.filter((flag) => !listed.includes(flag))) {
      expect((await run(program, [`--${hidden}=1`, "--stop-here"])).output).not.toContain(`unknown flag: --${hidden}`);
    }
  });

  test("have every admission plugin and feature gate", async () => {
    const help = await helpOf("kube-apiserver");
    const plugins = /list of admission plugins: (.*?)\. The order/s.exec(help)![1]!.split(", ");
    expect(namesIn(ADMISSION_PLUGINS, KUBERNETES_VERSION).sort()).toEqual(plugins.sort());
    const gates = [...help.matchAll(/(\w+)=true\|false/g)].map((match) => match[1]);
    expect(gates.length).toBeGreaterThan(100);
    const ours = namesIn(FEATURE_GATES, KUBERNETES_VERSION);
    expect(ours).toEqual(expect.arrayContaining(gates));
    const removed = namesIn(FEATURE_GATES, KUBERNETES_VERSION, "or earlier").filter((gate) => !ours.includes(gate));
    for (const gate of removed) {
      expect((await run("kube-apiserver", [`--feature-gates=${gate}=true`])).output).toContain(
        `unrecognized feature gate: ${gate}`,
      );
    }
  });
});
