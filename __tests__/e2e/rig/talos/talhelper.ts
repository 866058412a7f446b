/** Stands in for `talhelper genconfig`, for the keys of talconfig.yaml that are listed here. */
import { parse, stringify } from "yaml";
import { z } from "zod";
import { ConfigGenerator } from "./generator";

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
      talosImageURL: z.string(),
      patches: texts.default([]),
    }),
  ),
});

/** With an empty environment. */
const substitute = (text: string) =>
  text.replace(/\$(\$|\{?\w+)/g, (_, name) => {
    if (name !== "$") throw new Error(`variable $${name} not set`);
    return "$";
  });

/** A Go template whose actions are all quoted text. */
const render = (patch: string) =>
  patch.replace(/\{\{(?: "([^"]*)" \}\})?/g, (_, quoted) => {
    if (quoted === undefined) throw new Error("A patch holds a template action.");
    return quoted;
  });

/** Each entry's config by its hostname. Throws what `talosctl validate --strict` finds. */
export async function genconfig(text: string) {
  const file = talconfig.parse(parse(substitute(text)));
  const generator = new ConfigGenerator();
  const configs: Record<string, string> = {};
  for (const { hostname, controlPlane, talosImageURL, patches } of file.nodes) {
    const names = {
      machine: { certSANs: file.additionalMachineCertSans },
      ...(controlPlane && { cluster: { apiServer: { certSANs: file.additionalApiServerCertSans } } }),
    };
    configs[hostname] = await generator.generate({
      ...file,
      controlPlane,
      installer: `${talosImageURL}:${file.talosVersion}`,
      patches: [
        stringify(names),
        ...[...file[controlPlane ? "controlPlane" : "worker"].patches, ...patches].map(render),
      ],
    });
  }
  return configs;
}
