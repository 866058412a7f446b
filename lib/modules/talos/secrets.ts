import { TerraformLocal } from "cdktf";
import { Construct } from "constructs";
import { minorOf } from "../../core/versions";
import { exported, exportedSecret } from "../../terraform/across-stacks";
import { hcl } from "../../terraform/expressions";
import { Remembered } from "../../terraform/pins";
import type { Protected } from "../../terraform/protection";
import { requireTalosProvider, TalosMachineSecrets } from "../../terraform/providers/talos";

export interface TalosSecretsProps extends Protected {
  readonly talosVersion: string;
}

/** A cluster's certificate authorities and tokens, and the config format that it was created with. */
export class TalosSecrets extends Construct {
  readonly resource: TalosMachineSecrets;
  /** The value for the provider's `machine_secrets` arguments. */
  readonly machineSecrets: string;
  /** The value for the provider's `client_configuration` arguments. */
  readonly clientConfiguration: string;
  /** The Talos minor version at creation. A later version would turn on new defaults in a running cluster. */
  readonly contract: string;
  /** The secrets as `talosctl gen secrets` writes them. */
  readonly yaml: string;

  constructor(scope: Construct, id: string, { talosVersion, protection }: TalosSecretsProps) {
    super(scope, id);
    requireTalosProvider(this, talosVersion);
    const minor = `v${minorOf(talosVersion)}`;
    this.resource = new TalosMachineSecrets(
      this,
      "Resource",
      { talos_version: minor },
      // Changes to the version are ignored, because lowering it would generate new certificate authorities.
      { lifecycle: { ignoreChanges: ["talos_version"], preventDestroy: protection?.enabled ?? true } },
    );
    // The version is stored separately, because imported secrets always record v1.3.
    const contract = new Remembered(this, "contract", minor);
    // These values are in a local, as a data source that refers to a resource is deferred when the resource changes.
    const values = new TerraformLocal(this, "values", {
      machine_secrets: hcl`${this.resource}.machine_secrets`,
      client_configuration: hcl`${this.resource}.client_configuration`,
      contract: hcl`${contract}.input`,
    });
    this.machineSecrets = exportedSecret(this, "machine", hcl`${values}.machine_secrets`);
    this.clientConfiguration = exportedSecret(this, "client", hcl`${values}.client_configuration`);
    this.contract = exported(this, "contract", hcl`${values}.contract`);
    this.yaml = exportedSecret(this, "yaml", secretsFile(hcl`${this.resource}.machine_secrets`));
  }
}

function secretsFile(secrets: string): string {
  const pair = (name: string): object => ({
    crt: hcl`${secrets}.certs[${name}].cert`,
    key: hcl`${secrets}.certs[${name}].key`,
  });
  return hcl`yamlencode(${{
    cluster: { id: hcl`${secrets}.cluster.id`, secret: hcl`${secrets}.cluster.secret` },
    secrets: {
      bootstraptoken: hcl`${secrets}.secrets.bootstrap_token`,
      secretboxencryptionsecret: hcl`${secrets}.secrets.secretbox_encryption_secret`,
    },
    trustdinfo: { token: hcl`${secrets}.trustdinfo.token` },
    certs: {
      etcd: pair("etcd"),
      k8s: pair("k8s"),
      k8saggregator: pair("k8s_aggregator"),
      k8sserviceaccount: { key: hcl`${secrets}.certs.k8s_serviceaccount.key` },
      os: pair("os"),
    },
  }})`;
}
