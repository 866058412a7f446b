import { isMap } from "../../core/collections";
import { code, counted, listOf } from "../markdown";
import { finding, type Finding } from "./findings";
import type { PlannedNode } from "./nodes";
import { lostDisks, MAY_STOP_VM, PROXMOX_VM } from "./proxmox";
import type { Resource } from "./resource";

/** The way in which a plan takes a node out of service. */
export type Interruption = "removed" | "replaced" | "restarted" | "may restart";

export interface NodeEffect {
  readonly node: PlannedNode;
  readonly interruption?: Interruption;
  readonly findings: readonly Finding[];
}

type Effect = Omit<NodeEffect, "node">;

const NOTHING: Effect = { findings: [] };

/** The attributes that the AWS provider can change only by stopping the instance. */
const STOPS_INSTANCE = ["instance_type", "user_data", "user_data_base64"];

const resets = (config: Resource): boolean => config.isDestroyed && config.before("on_destroy.reset") === true;

function subjectOf({ role, main }: PlannedNode): string {
  const noun = role === "control-plane" ? "Control plane" : role === "worker" ? "Worker" : "Node";
  return `${noun} ${main.label}`;
}

export function isStopped({ machine }: PlannedNode): boolean {
  return machine?.before("instance_state") === "stopped" || machine?.before("started") === false;
}

function machineUpdate(node: PlannedNode, machine: Resource): Effect {
  const subject = subjectOf(node);
  const stops = (interruption: Interruption, consequence: string): Effect => ({
    interruption,
    findings: [finding(machine, subject, consequence, "Restarted")],
  });
  if (!isStopped(node)) {
    if (machine.type !== PROXMOX_VM) {
      const consequence = "That stops it, undrained, and starts it again.";
      if (machine.changes(...STOPS_INSTANCE)) return stops("restarted", consequence);
    } else if (machine.after("started") === false) {
      return stops("restarted", "It is shut down, and stays off.");
    } else if (machine.changes(...MAY_STOP_VM)) {
      if (machine.after("reboot_after_update") !== false) return stops("may restart", "That may reboot it.");
      const consequence =
        "Terraform does not reboot it: the change waits for a reboot, or fails if the VM must be off.";
      return { findings: [finding(machine, subject, consequence, "Staged")] };
    }
  }
  return { findings: [finding(machine, subject)] };
}

/** Returns the effect on a node that is created, deleted, replaced or removed from the state. */
function lifeEffect(node: PlannedNode): Effect {
  const { main, machine, configs, role } = node;
  const subject = subjectOf(node);
  if (!main.isDestroyed) return { findings: [finding(main, subject, main.action === "forget" && "It keeps running.")] };
  const steps = ["drain it", ...(role === "worker" ? [] : ["take it out of etcd"]), "delete its Node"];
  const advice = `First ${listOf(steps)}.`;
  const interruption = main.action === "delete" ? "removed" : "replaced";
  if (machine) return { interruption, findings: [finding(main, subject, advice)] };
  const state = configs.some(resets) ? "The machine is wiped." : "The machine is not reset.";
  const text = `${subject} is ${interruption === "removed" ? "removed" : "configured afresh"}. ${state} ${advice}`;
  return { interruption, findings: [{ ...finding(main, subject), text }] };
}

function configEffect(node: PlannedNode, config: Resource): Effect {
  const subject = subjectOf(node);
  const say = (section: Finding["section"], text: string, interruption?: Interruption): Effect => ({
    interruption,
    findings: [{ section, text: `${subject} ${text}.` }],
  });
  if (resets(config)) return say("Removed", "is wiped", "removed");
  if (config.action === "keep") return NOTHING;
  if (config.action === "delete" || config.action === "forget") {
    return say("Changed", `stays as it is, though ${code(config.address)} ${config.fate}`);
  }
  const mode = config.after("apply_mode") ?? "auto";
  // The provider sends the config on every update, even if only one of the resource's own settings changed.
  if (mode === "reboot") return say("Restarted", "gets its machine config and reboots", "restarted");
  const texts = ["machine_configuration", "machine_configuration_input", "config_patches"];
  if (config.action === "update" && !config.changes(...texts)) return say("Changed", config.differences);
  const gets = "gets a new machine config";
  const resolved = mode === "staged_if_needing_reboot" ? config.after("resolved_apply_mode") : mode;
  if (resolved === "staged") return say("Staged", `${gets}, which takes effect when you reboot it`);
  if (mode === "auto") return say("Restarted", `${gets}, and reboots if that needs it`, "may restart");
  if (resolved === "no_reboot") return say("Changed", `${gets}, without a reboot`);
  // The provider also resolves the mode to "auto" when its dry run cannot reach the node, and only warns of that.
  if (resolved) return say("Changed", `${gets}, without a reboot unless the plan warned that its dry run failed`);
  return say("Changed", `${gets}, which is not known until apply, and is staged if it needs a reboot`);
}

/** Reports the loss of an instance's inline EBS volumes, which are deleted with it if `delete_on_termination` is on. */
function lostVolumes(instance: Resource, subject: string): Finding[] {
  const devices = instance.isDestroyed ? [instance.before("ebs_block_device")].flat() : [];
  const { length } = devices.filter((device) => isMap(device) && device.delete_on_termination === true);
  const text = `${subject} loses ${counted(length, "data volume")}, with no snapshot.`;
  return length > 0 ? [{ section: "Lost", text }] : [];
}

export function effectOn(node: PlannedNode): NodeEffect {
  const { main, machine, configs } = node;
  const stays = main.action === "keep" || main.action === "update";
  const effects = stays
    ? [
        machine?.action === "update" ? machineUpdate(node, machine) : NOTHING,
        ...configs.map((config) => configEffect(node, config)),
      ]
    : [lifeEffect(node)];
  const disks = machine ? (machine.type === PROXMOX_VM ? lostDisks : lostVolumes)(machine, subjectOf(node)) : [];
  const interruptions = effects.map(({ interruption }) => interruption);
  return {
    node,
    interruption: interruptions.includes("removed") ? "removed" : interruptions.find(Boolean),
    findings: [...effects.flatMap(({ findings }) => findings), ...disks],
  };
}
