/** The real `talosctl`, used offline. */
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { must, run } from "../process";
import { mapValues, type Values } from "../stand-in/values";

export type TalosMode = "cloud" | "metal";

export const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

/** Runs in a folder that holds `files`, and gives what the command wrote to the file `out`, if it was told to. */
async function talosctl(args: string[], files: Record<string, string> = {}) {
  const cwd = mkdtempSync(join(tmpdir(), "talosctl-"));
  try {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
    await must(run("talosctl", args, { cwd }));
    return args.includes("out") ? readFileSync(join(cwd, "out"), "utf8") : "";
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

const answers = new Map<string, Promise<string>>();

/** For commands whose answer follows from their input, which every plan asks again. */
function memoized(args: string[], files: Record<string, string>) {
  const key = sha256(JSON.stringify([args, files]));
  if (!answers.has(key)) answers.set(key, talosctl(args, files));
  return answers.get(key)!;
}

function patchFiles(flag: string, patches: string[]) {
  const files = Object.fromEntries(patches.map((patch, index) => [`patch-${index}.yaml`, patch]));
  return { files, flags: Object.keys(files).flatMap((name) => [flag, `@${name}`]) };
}

/** From the format of `talosctl gen secrets` to the provider's `machine_secrets`. */
export function toMachineSecrets(bundle: string): Values {
  const { cluster, secrets, trustdinfo, certs } = parse(bundle);
  const { etcd, k8s, k8saggregator, k8sserviceaccount, os } = certs;
  const pairs = { etcd, k8s, k8s_aggregator: k8saggregator, k8s_serviceaccount: k8sserviceaccount, os };
  return {
    cluster,
    trustdinfo,
    secrets: {
      bootstrap_token: secrets.bootstraptoken,
      secretbox_encryption_secret: secrets.secretboxencryptionsecret,
      aescbc_encryption_secret: secrets.aescbcencryptionsecret,
    },
    certs: mapValues(pairs, ({ crt, key }) => ({ cert: crt, key })),
  };
}

function toBundle({ cluster, secrets, trustdinfo, certs }: Values) {
  const renamed = (object: Values) =>
    Object.fromEntries(Object.entries(object).map(([name, value]) => [name.replaceAll("_", ""), value ?? undefined]));
  const pairs = mapValues(certs as Values, ({ cert, key }) => ({ crt: cert, key }));
  return stringify({ cluster, trustdinfo, secrets: renamed(secrets), certs: renamed(pairs) });
}

export const generateSecrets = (contract: string) =>
  talosctl(["gen", "secrets", "--talos-version", contract, "--output-file", "out"]);

/** A new administrator's certificate, as the provider's `client_configuration`. */
export async function generateClient(bundle: string) {
  const args = ["gen", "config", "rig", "https://127.0.0.1:6443", "--with-secrets", "secrets.yaml"];
  const text = await talosctl([...args, "-t", "talosconfig", "-o", "out"], { "secrets.yaml": bundle });
  const { ca, crt, key } = parse(text).contexts.rig;
  return { ca_certificate: ca, client_certificate: crt, client_key: key };
}

/** Takes the arguments of the data source `talos_machine_configuration`. */
export function generateConfig(config: Values, installer: string) {
  const role = config.machine_type === "worker" ? "worker" : "control-plane";
  const { files, flags } = patchFiles(`--config-patch-${role}`, config.config_patches?.filter(Boolean) ?? []);
  return memoized(
    [
      ...["gen", "config", config.cluster_name, config.cluster_endpoint, "--with-secrets", "secrets.yaml"],
      ...["--talos-version", config.talos_version, "--kubernetes-version", config.kubernetes_version],
      ...[`--with-docs=${Boolean(config.docs)}`, `--with-examples=${Boolean(config.examples)}`],
      ...["--install-image", installer, ...flags, "-t", config.machine_type, "-o", "out"],
    ],
    { ...files, "secrets.yaml": toBundle(config.machine_secrets) },
  );
}

/** Throws if Talos cannot decode a patch, as for an unknown key. The provider does this before it has a config. */
export async function loadPatches(patches: string[]) {
  await patchConfig("version: v1alpha1\nmachine: {}\ncluster: {}\n", patches).catch((error) => {
    if (!/patch delete/.test(error.message)) throw error;
  });
}

export async function patchConfig(config: string, patches: string[]) {
  if (patches.length === 0) return config;
  const { files, flags } = patchFiles("--patch", patches);
  return memoized(["machineconfig", "patch", "config.yaml", ...flags, "-o", "out"], {
    ...files,
    "config.yaml": config,
  });
}

/** Throws what `talosctl validate --strict` finds. */
export async function validateConfig(config: string, mode: TalosMode) {
  await memoized(["validate", "--strict", "--mode", mode, "--config", "config.yaml"], { "config.yaml": config });
}

/** Throws what a node would find. It takes a config that only earns warnings. */
export async function validateAsNode(config: string, mode: TalosMode) {
  await memoized(["validate", "--mode", mode, "--config", "config.yaml"], { "config.yaml": config });
}
