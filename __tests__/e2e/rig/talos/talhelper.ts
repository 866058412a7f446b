/** `talhelper genconfig`: the real program if PROGRAMS_DIR has it, otherwise a stand-in for the keys listed here. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { z } from "zod";
import { must, run } from "../process";
import { findProgram } from "../programs";
import { ConfigGenerator } from "./generator";
import { validateConfig } from "./talosctl";

const texts = z.array(z.string());

const talconfig = z.strictObject({
  clusterName: z.string(),
  talosVersion: z.string(),
  kubernetesVersion: z.string(),
  endpoint: z.url(),
  additionalApiServerCertSans: texts,
  additionalMachineCertSans: texts,
  controlPlane: z.strictObject({ patches: texts }),
  worker: z.strictObject({ patches: texts }),
  nodes: z.array(
    z.strictObject({
      hostname: z.string(),
      ipAddress: z.union([z.ipv4(), z.hostname()]),
      controlPlane: z.boolean(),
      ignoreHostname: z.literal(true),
      installDisk: z.string(),
      talosImageURL: z.string().regex(/^[^:@]+$/),
      patches: texts.default([]),
    }),
  ),
});

/** With an empty environment. */
const substitute = (text: string) =>
  text.replace(/\$(\$|\{?\w+)/g, (_, name) => {
    if (name !== "$") throw new Error(`variable \${${name.replace("{", "")}} not set`);
    return "$";
  });

/** A Go template whose actions are all quoted text. */
const render = (patch: string) =>
  patch.replace(/\{\{(?: "([^"]*)" \}\})?/g, (_, quoted) => {
    if (quoted === undefined) throw new Error("template: the stand-in runs no action but quoted text");
    return quoted;
  });

export async function standInGenconfig(text: string) {
  const file = talconfig.parse(parse(substitute(text)));
  const generator = new ConfigGenerator();
  const configs: Record<string, string> = {};
  for (const { hostname, controlPlane, installDisk, talosImageURL, patches } of file.nodes) {
    const settings = {
      machine: { certSANs: file.additionalMachineCertSans, install: { disk: installDisk } },
      ...(controlPlane && { cluster: { apiServer: { certSANs: file.additionalApiServerCertSans } } }),
    };
    configs[hostname] = await generator.generate({
      ...file,
      controlPlane,
      installer: `${talosImageURL}:${file.talosVersion}`,
      patches: [
        stringify(settings),
        ...[...file[controlPlane ? "controlPlane" : "worker"].patches, ...patches].map(render),
      ],
    });
  }
  return configs;
}

let secrets: string | undefined;

/** Runs the commands of docs/talhelper.md. */
export async function realGenconfig(text: string) {
  const cwd = mkdtempSync(join(tmpdir(), "talhelper-"));
  const talhelper = (...args: string[]) => must(run(findProgram("talhelper")!, args, { cwd }));
  try {
    writeFileSync(join(cwd, "talconfig.yaml"), text);
    writeFileSync(join(cwd, "talsecret.sops.yaml"), (secrets ??= (await talhelper("gensecret")).stdout));
    await talhelper("genconfig", "--talos-mode", "cloud", "--disable-nodes-section");
    const { clusterName, nodes } = parse(text);
    const configs: Record<string, string> = {};
    for (const { hostname } of nodes) {
      configs[hostname] = readFileSync(join(cwd, `clusterconfig/${clusterName}-${hostname}.yaml`), "utf8");
      // talhelper validates with a newer Talos than the nodes run.
      await validateConfig(configs[hostname], "cloud");
    }
    return configs;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** Each entry's config by its hostname. Throws what talhelper or `talosctl validate --strict` finds. */
export const genconfig = (text: string) => (findProgram("talhelper") ? realGenconfig : standInGenconfig)(text);
