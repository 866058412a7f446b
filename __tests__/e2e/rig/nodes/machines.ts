import { EC2, type _InstanceType, type InstanceTypeInfo } from "@aws-sdk/client-ec2";
import type { RunningInstance } from "../aws/running-instances";
import type { Services } from "../services";
import { imageTag } from "../talos/config";
import { eksMachine, talosMachine, type Hardware, type Machine } from "./machine";

const ON_PREMISES = { architecture: "amd64", cores: 4, memoryMiB: 8192, gpus: 0 };

/** Finds the machines that run a kubelet: Talos nodes with a config, and the instances of EKS. */
export class KubeletMachines {
  private readonly types = new Map<string, InstanceTypeInfo>();
  private readonly known = new Map<string, Machine>();

  constructor(private readonly services: Services) {}

  /** By an id that differs for a rebuilt machine. A machine stays as it was when it was first found. */
  async running() {
    const { moto, talos, omnictl } = this.services;
    const configured = new Map(talos?.configuredNodes().map((node) => [node.id, node]));
    const found = new Map<string, Machine>();
    const add = async (id: string, describe: () => Promise<Machine | undefined>) => {
      const machine = this.known.get(id) ?? (await describe());
      if (!machine) return;
      machine.talos ??= talos?.nodeOf(id);
      machine.nodeInfo ??= () => this.nodeInfo(machine);
      for (const map of [found, this.known]) map.set(id, machine);
    };
    for (const [id, running] of moto?.instances.all ?? []) {
      const omni = omnictl?.omni.sets[omnictl.omni.machines[id]?.set ?? ""];
      const config = configured.get(id)?.config ?? omni?.config ?? running.userData;
      const describe = config.includes("kind: NodeConfig") ? eksMachine : talosMachine;
      await add(id, async () => describe(await this.hardwareOf(running), config));
      configured.delete(id);
    }
    for (const { id, address, config } of configured.values()) {
      await add(id, async () => talosMachine({ ...ON_PREMISES, address, hostname: id }, config));
    }
    return found;
  }

  /** Under Omni and on EKS, a kubelet has the version of the API server. */
  private nodeInfo({ talos, instance }: Machine) {
    const { kubernetes, omnictl } = this.services;
    const talosVersion = talos?.version ?? omnictl?.omni.machines[instance?.id ?? ""]?.talosVersion;
    return {
      bootID: talos?.bootId,
      kubeletVersion: imageTag(talos?.running?.machine.kubelet.image ?? "") ?? kubernetes.version,
      osImage: talosVersion ? `Talos (${talosVersion})` : "Amazon Linux 2023",
    };
  }

  private async hardwareOf({ id, instance }: RunningInstance): Promise<Hardware> {
    const type = instance.InstanceType!;
    const { VCpuInfo, MemoryInfo, GpuInfo, ProcessorInfo } = await this.typeInfo(type);
    return {
      hostname: instance.PrivateDnsName!,
      address: instance.PrivateIpAddress!,
      architecture: ProcessorInfo!.SupportedArchitectures!.includes("arm64") ? "arm64" : "amd64",
      cores: VCpuInfo!.DefaultVCpus!,
      memoryMiB: MemoryInfo!.SizeInMiB!,
      gpus: GpuInfo?.Gpus?.[0]?.Count ?? 0,
      instance: { id, type, zone: instance.Placement!.AvailabilityZone! },
    };
  }

  private async typeInfo(type: _InstanceType) {
    if (!this.types.has(type)) {
      const ec2 = new EC2(this.services.moto!.config);
      this.types.set(type, (await ec2.describeInstanceTypes({ InstanceTypes: [type] })).InstanceTypes![0]!);
    }
    return this.types.get(type)!;
  }
}
