import type { ClusterPatchSettings, Installer, MachineSettings } from "../modules/talos/assembler";
import type { TalosPlatform } from "../modules/talos/schematic";

/** Everything that a cluster's Talos configs are made from, as synth validates them and `clusters check` builds them. */
export interface TalosMachines {
  readonly platform: TalosPlatform;
  readonly cluster: ClusterPatchSettings;
  /** The image that upgrades install. Under Omni and talhelper, those programs choose it. */
  readonly installer?: Installer;
  readonly nodes: Readonly<Record<string, MachineSettings>>;
  readonly pools: Readonly<Record<string, MachineSettings>>;
}
