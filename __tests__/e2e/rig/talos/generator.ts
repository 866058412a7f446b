import { generateConfig, generateSecrets, toMachineSecrets, validateConfig } from "./talosctl";

interface Wanted {
  clusterName: string;
  endpoint: string;
  controlPlane: boolean;
  talosVersion: string;
  kubernetesVersion: string;
  patches: string[];
  installer?: string;
}

/** Makes one cluster's configs with the real `talosctl`, in the place of Omni or talhelper. */
export class ConfigGenerator {
  private secrets?: Promise<string>;

  /** Throws what `talosctl validate --strict` finds. */
  async generate({ talosVersion, installer = `ghcr.io/siderolabs/installer:${talosVersion}`, ...wanted }: Wanted) {
    const contract = talosVersion.replace(/\.\d+$/, "");
    this.secrets ??= generateSecrets(contract);
    const config = await generateConfig(
      {
        cluster_name: wanted.clusterName,
        cluster_endpoint: wanted.endpoint,
        machine_type: wanted.controlPlane ? "controlplane" : "worker",
        machine_secrets: toMachineSecrets(await this.secrets),
        talos_version: contract,
        kubernetes_version: wanted.kubernetesVersion,
        config_patches: wanted.patches,
      },
      installer,
    );
    await validateConfig(config, "cloud");
    return config;
  }
}
