import { Construct } from "constructs";
import { mapValues } from "../../core/collections";
import { selectorFields, type Disk } from "../../core/metal/disks";
import type { ConfigPatch } from "../../core/talos/patches";
import { talosProviderVersion } from "../../core/versions";
import { hcl } from "../../terraform/expressions";
import { EACH_VALUE, forEach, type Dependent } from "../../terraform/meta-arguments";
import { Remembered } from "../../terraform/pins";
import { TalosMachineConfigurationApply } from "../../terraform/providers/talos";
import type { TalosConfigs } from "./machine-configs";

/** The disk that Talos erases and installs itself to. The generated config would say /dev/sda. */
export function installDiskPatch(disk: Disk): ConfigPatch {
  if (typeof disk === "string") return { machine: { install: { disk } } };
  return {
    machine: { install: { disk: { $patch: "delete" }, diskSelector: Object.fromEntries(selectorFields(disk)) } },
  };
}

/** Time for a server to start, install and start again. */
export const INSTALL_TIMEOUT = "30m";

export interface TalosInstallProps extends Dependent {
  readonly configs: TalosConfigs;
  /** An expression for the map of the nodes' configs. */
  readonly nodeConfigs: string;
  /** By node name: where the machine waits, and an id that changes when it is replaced. */
  readonly machines: Readonly<Record<string, { readonly address: string; readonly id: string }>>;
}

/**
 * Gives each machine in maintenance mode its first config, once.
 *
 * The resource that makes later changes cannot do it. It asks the node whether a change needs a reboot, Talos 1.12 in
 * maintenance mode answers in a way that reads as yes, and then refuses the staged config that follows. So this one uses
 * the mode `auto`, which could reboot a running node, and must never be sent again.
 */
export class TalosInstall extends Construct {
  /** One block, keyed by node name. */
  readonly resource: TalosMachineConfigurationApply;

  constructor(scope: Construct, id: string, { configs, nodeConfigs, machines, dependsOn = [] }: TalosInstallProps) {
    super(scope, id);
    const since = (name: string, trigger: string): Remembered => {
      const time = new Remembered(this, name, hcl`plantimestamp()`);
      time.addOverride("triggers_replace", trigger);
      return time;
    };
    const machineSince = forEach(
      since("machine", EACH_VALUE),
      mapValues(machines, (machine) => machine.id),
    );
    const providerSince = since("provider", talosProviderVersion(configs.props.talosVersion));

    this.resource = new TalosMachineConfigurationApply(
      this,
      "Resource",
      {
        client_configuration: configs.secrets.clientConfiguration,
        node: EACH_VALUE,
        endpoint: EACH_VALUE,
        machine_configuration_input: hcl`${nodeConfigs}[each.key]`,
        apply_mode: "auto",
        timeouts: { create: INSTALL_TIMEOUT },
      },
      { dependsOn: [...dependsOn], lifecycle: { ignoreChanges: "all" } },
    );
    this.resource.addOverride("lifecycle.replace_triggered_by", [
      `terraform_data.${machineSince.friendlyUniqueId}[each.key]`,
    ]);
    // A provider release that adds an attribute plans an update whatever is ignored, and would send the old config
    // again. So machines from before the provider changed leave this block, which does nothing to them.
    const addresses = mapValues(machines, (machine) => machine.address);
    forEach(
      this.resource,
      hcl`{for name, address in ${addresses} : name => address if timecmp(${machineSince}[name].input, ${providerSince}.input) >= 0}`,
    );
  }
}
