import { Construct } from "constructs";
import { mapValues } from "../../core/collections";
import { talosProviderVersion } from "../../core/versions";
import { hcl } from "../../terraform/expressions";
import { EACH_VALUE, forEach, type Dependent } from "../../terraform/meta-arguments";
import { Remembered } from "../../terraform/pins";
import { TalosMachineConfigurationApply } from "../../terraform/providers/talos";
import type { TalosConfigs } from "./machine-configs";

/** The time allowed for a server to boot, install Talos and reboot. */
export const INSTALL_TIMEOUT = "30m";

export interface TalosInstallProps extends Dependent {
  readonly configs: TalosConfigs;
  /** An expression for the map of the nodes' configs. */
  readonly nodeConfigs: string;
  /** Each machine's maintenance address and an id that changes when the machine is replaced, keyed by node name. */
  readonly machines: Readonly<Record<string, { readonly address: string; readonly id: string }>>;
}

/**
 * Gives each machine in maintenance mode its first config, once.
 *
 * The resource that applies later changes cannot do this. It asks the node whether a change needs a reboot; Talos 1.12
 * in maintenance mode appears to say yes, and then rejects the staged config. This resource therefore uses the mode
 * `auto`, which could reboot a running node, so it must never send a config twice.
 */
export class TalosInstall extends Construct {
  /** The first config applies, as one resource keyed by node name. */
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
      { dependsOn, lifecycle: { ignoreChanges: "all" } },
    );
    this.resource.addOverride("lifecycle.replace_triggered_by", [
      `terraform_data.${machineSince.friendlyUniqueId}[each.key]`,
    ]);
    // A provider release that adds an attribute plans an update despite `ignore_changes`, and would resend the old
    // config. Machines older than the provider version therefore leave this block, which does not affect them.
    const addresses = mapValues(machines, (machine) => machine.address);
    forEach(
      this.resource,
      hcl`{for name, address in ${addresses} : name => address if timecmp(${machineSince}[name].input, ${providerSince}.input) >= 0}`,
    );
  }
}
