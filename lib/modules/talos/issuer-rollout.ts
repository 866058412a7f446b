import { TerraformLocal, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { talosProviderVersion } from "../../core/versions";
import { hcl } from "../../terraform/expressions";
import { EACH_VALUE, forEach } from "../../terraform/meta-arguments";
import { Remembered } from "../../terraform/pins";
import { TalosMachineConfigurationApply, type NodeCallArguments } from "../../terraform/providers/talos";
import type { TalosConfigs } from "./machine-configs";
import type { TokenIssuers } from "./token-issuers";

export interface IssuerRolloutProps {
  readonly configs: TalosConfigs;
  readonly issuers: TokenIssuers;
  /** The control planes' addresses, by node name. */
  readonly controlPlanes: Readonly<Record<string, string>>;
  readonly call: (node: string) => NodeCallArguments;
  readonly after: ITerraformDependable;
}

/**
 * Makes every control plane of a running cluster accept a new issuer before any signs as it. Wherever the deploy then
 * stops, each API server accepts the tokens of the others. It does nothing in a cluster that began with its issuer.
 */
export class IssuerRollout extends Construct {
  /** A resource that exists once every control plane accepts the issuer. */
  readonly done: ITerraformDependable;

  constructor(scope: Construct, id: string, { configs, issuers, controlPlanes, call, after }: IssuerRolloutProps) {
    super(scope, id);
    // A later control plane must not get this config, and a new provider would plan to send it again.
    const provider = talosProviderVersion(configs.props.talosVersion);
    const first = new Remembered(this, "Resource", { nodes: Object.keys(controlPlanes), provider });
    const isNeeded = hcl`length(${issuers.earlier}) > 0 && ${first}.input.provider == ${provider}`;
    const nodes = new TerraformLocal(this, "nodes", hcl`${isNeeded} ? ${first}.input.nodes : []`);
    const newLast = hcl`${new TerraformLocal(this, "issuers", hcl`concat(${issuers.earlier}, [${issuers.all}[0]])`)}`;
    this.done = Object.entries(controlPlanes).reduce((previous, [name, address]) => {
      const args = {
        ...call(EACH_VALUE),
        machine_configuration_input: configs.configWithIssuers(name, newLast),
        // A staged config would not take effect, so an edit that also needs a reboot fails here.
        apply_mode: "no_reboot" as const,
        timeouts: { create: "1m" },
      };
      const meta = { dependsOn: [previous], lifecycle: { ignoreChanges: "all" as const } };
      const instances = hcl`{for name in ${nodes} : name => ${address} if name == ${name}}`;
      return forEach(new TalosMachineConfigurationApply(this, name, args, meta), instances);
    }, after);
  }
}
