import semver from "semver";
import { stringify } from "yaml";
import type { Values } from "../stand-in/values";
import type { TalosRequest } from "./apid";
import type { TalosCluster } from "./cluster";
import { configDocuments, MachineConfig } from "./config";
import { failure } from "./protocol";
import { validateAsNode } from "./talosctl";

const NOT_IMMEDIATE = "this config change can't be applied in immediate mode";

const DETAILS: Record<string, string> = {
  REBOOT: "Applied configuration with a reboot",
  NO_REBOOT: "Applied configuration without a reboot",
  STAGED: "Staged configuration to be applied after the next reboot",
};

/** From 1.13.6 a flag of the API server may be a list. The rig's talosctl is older, so it validates the first value. */
function withoutListedFlags(text: string) {
  const documents = configDocuments(text);
  const flags = documents.find((document) => document?.cluster)?.cluster.apiServer?.extraArgs ?? {};
  const listed = Object.keys(flags).filter((name) => Array.isArray(flags[name]));
  for (const name of listed) flags[name] = flags[name][0];
  return listed.length > 0 ? documents.map((document) => stringify(document)).join("---\n") : text;
}

async function validated({ node, body }: TalosRequest, prefix = "") {
  const text = body.data.toString();
  await validateAsNode(semver.lt(node.version, "1.13.6") ? text : withoutListedFlags(text), node.machine.mode).catch(
    (error) => {
      throw failure("INVALID_ARGUMENT", prefix + error.message);
    },
  );
  const config = MachineConfig.parse(text);
  if (config) return config;
  throw failure(
    "INVALID_ARGUMENT",
    "the applied machine configuration doesn't contain v1alpha1 config, did you mean to patch the machine config instead?",
  );
}

/** Talos 1.12's maintenance server leaves the mode of its answer at zero, which stands for a reboot. */
async function applyInMaintenance(request: TalosRequest, cluster: TalosCluster): Promise<Values> {
  const { mode, dryRun } = request.body;
  if (mode === "STAGED" || mode === "NO_REBOOT") {
    const flag = mode.toLowerCase().replace("_", "-");
    throw failure("UNIMPLEMENTED", `apply configuration --mode='${flag}' is not supported in maintenance mode`);
  }
  const config = await validated(request, "configuration validation failed: ");
  if (dryRun)
    return { modeDetails: "Dry run summary:\nNode is running in maintenance mode and does not have a config yet." };
  cluster.record("apply", request, { mode: mode.toLowerCase(), config: config.text, rebooted: false });
  request.node.apply(config);
  return {};
}

export async function applyConfiguration(request: TalosRequest, cluster: TalosCluster): Promise<Values> {
  const { node, body } = request;
  if (node.usesMaintenanceServer) return applyInMaintenance(request, cluster);
  if (body.mode === "TRY") throw failure("UNIMPLEMENTED", "The rig's nodes do not emulate --mode=try.");
  const config = await validated(request);
  const needsReboot = node.running?.needsRebootFor(config);
  if (body.mode === "NO_REBOOT" && needsReboot) throw failure("INVALID_ARGUMENT", NOT_IMMEDIATE);
  const nodeDecides = body.mode === "AUTO" || (body.mode === "REBOOT" && !node.running);
  const mode = nodeDecides ? (needsReboot ? "REBOOT" : "NO_REBOOT") : body.mode;
  if (body.dryRun) return { mode, modeDetails: `Dry run summary:\n${DETAILS[mode]} (skipped in dry-run).\n` };

  cluster.record("apply", request, { mode: body.mode.toLowerCase(), config: config.text, rebooted: mode === "REBOOT" });
  if (mode === "NO_REBOOT") node.apply(config);
  else node.stage(config);
  if (mode === "REBOOT") node.reboot(cluster.rebootSeconds);
  return { mode, modeDetails: DETAILS[mode] + (nodeDecides && needsReboot ? `: ${NOT_IMMEDIATE}` : "") };
}
