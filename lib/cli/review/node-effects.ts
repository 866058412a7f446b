import { finding, type Finding } from "./findings";
import { listOf } from "./markdown";
import { PROXMOX_VM, type PlannedNode } from "./nodes";
import type { Resource } from "./resource";

/** How a plan takes a node out of service. */
export type Interruption = "removed" | "replaced" | "restarted" | "may restart";

export interface NodeEffect {
  readonly node: PlannedNode;
  readonly interruption?: Interruption;
  readonly findings: readonly Finding[];
}

type Effect = Omit<NodeEffect, "node">;

const NOTHING: Effect = { findings: [] };

/** The AWS provider stops an instance to change these. */
const STOPS_INSTANCE = ["instance_type", "user_data", "user_data_base64"];

/** The Proxmox provider powers a VM off for these, unless the hardware is hot-plugged or the VM migrates live. */
const MAY_STOP_VM = [
  ...["cpu", "memory", "disk", "efi_disk", "tpm_state", "network_device", "initialization", "agent", "node_name"],
  ...["acpi", "amd_sev", "audio_device", "bios", "boot_order", "hostpci", "keyboard_layout", "kvm_arguments"],
  ...["machine", "numa", "rng", "scsi_hardware", "serial_device", "tablet_device", "usb", "vga", "virtiofs"],
];

function subjectOf({ role, main }: PlannedNode): string {
  const noun = role === "control-plane" ? "Control plane" : role === "worker" ? "Worker" : "Node";
  return `${noun} ${main.label}`;
}

export function isStopped({ machine }: PlannedNode): boolean {
  return machine?.before("instance_state") === "stopped" || machine?.before("started") === false;
}

/** A VM's disks go with it. All but the one it boots from hold data. */
function lostDisks(vm: Resource, subject: string): Finding[] {
  const slots = (disks: unknown): unknown[] =>
    Array.isArray(disks) ? disks.map((disk: { interface?: unknown } | null) => disk?.interface) : [];
  const kept = vm.isDestroyed ? [] : slots(vm.after("disk"));
  const before = slots(vm.before("disk"));
  const boot = [vm.before("boot_order")].flat().find((slot) => before.includes(slot)) ?? before[0];
  const lost = before.filter((slot) => slot !== boot && !kept.includes(slot));
  if (lost.length === 0 || vm.action === "forget") return [];
  const disks = lost.length > 1 ? `${lost.length} data disks` : "its data disk";
  return [{ section: "Lost", text: `${subject} loses ${disks}, with no snapshot.` }];
}

function machineUpdate(node: PlannedNode, machine: Resource): Effect {
  const subject = subjectOf(node);
  const stops = (interruption: Interruption, consequence: string): Effect => ({
    interruption,
    findings: [finding(machine, subject, consequence, "Restarted")],
  });
  if (!isStopped(node)) {
    if (machine.type !== PROXMOX_VM) {
      if (machine.changes(...STOPS_INSTANCE))
        return stops("restarted", "That stops it, undrained, and starts it again.");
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

/** The node comes, goes or is made anew. */
function lifeEffect(node: PlannedNode): Effect {
  const { main, machine, config, role } = node;
  const subject = subjectOf(node);
  if (!main.isDestroyed) return { findings: [finding(main, subject, main.action === "forget" && "It keeps running.")] };
  const steps = ["drain it", ...(role === "worker" ? [] : ["take it out of etcd"]), "delete its Node"];
  const advice = `First ${listOf(steps)}.`;
  const interruption = main.action === "delete" ? "removed" : "replaced";
  if (machine) return { interruption, findings: [finding(main, subject, advice)] };
  const state = config?.before("on_destroy.reset") === true ? "The machine is wiped." : "The machine is not reset.";
  const text = `${subject} is ${interruption === "removed" ? "removed" : "configured afresh"}. ${state} ${advice}`;
  return { interruption, findings: [{ ...finding(main, subject), text }] };
}

function configEffect(node: PlannedNode, config: Resource): Effect {
  const subject = subjectOf(node);
  const say = (section: Finding["section"], text: string, interruption?: Interruption): Effect => ({
    interruption,
    findings: [{ section, text: `${subject} ${text}.` }],
  });
  if (config.isDestroyed && config.before("on_destroy.reset") === true) return say("Removed", "is wiped", "removed");
  if (config.action === "keep") return NOTHING;
  if (config.action === "delete" || config.action === "forget") return say("Changed", "gets no more machine configs");
  const mode = config.after("apply_mode") ?? "auto";
  // The provider sends the config on every update, also one of its own settings.
  if (mode === "reboot") return say("Restarted", "gets its machine config and reboots", "restarted");
  const texts = ["machine_configuration", "machine_configuration_input", "config_patches"];
  if (config.action === "update" && !config.changes(...texts)) return say("Changed", config.differences);
  const gets = "gets a new machine config";
  const resolved = mode === "staged_if_needing_reboot" ? config.after("resolved_apply_mode") : mode;
  if (resolved === "staged") return say("Staged", `${gets}, which takes effect when you reboot it`);
  if (mode === "auto") return say("Restarted", `${gets}, and reboots if that needs it`, "may restart");
  if (resolved === "no_reboot") return say("Changed", `${gets}, without a reboot`);
  // The provider also resolves to "auto" when its dry run cannot reach the node, and says so only in a warning.
  if (resolved) return say("Changed", `${gets}, without a reboot unless the plan warned that its dry run failed`);
  return say("Changed", `${gets}, which is not known until apply, and is staged if it needs a reboot`);
}

export function effectOn(node: PlannedNode): NodeEffect {
  const { main, machine, config } = node;
  const stays = main.action === "keep" || main.action === "update";
  const effects = stays
    ? [
        machine?.action === "update" ? machineUpdate(node, machine) : NOTHING,
        config ? configEffect(node, config) : NOTHING,
      ]
    : [lifeEffect(node)];
  const disks = machine?.type === PROXMOX_VM ? lostDisks(machine, subjectOf(node)) : [];
  const interruptions = effects.map(({ interruption }) => interruption);
  return {
    node,
    interruption: interruptions.includes("removed") ? "removed" : interruptions.find(Boolean),
    findings: [...effects.flatMap(({ findings }) => findings), ...disks],
  };
}
