import { DataAwsEc2InstanceType } from "@cdktf/provider-aws/lib/data-aws-ec2-instance-type";
import { DataAwsEc2InstanceTypeOfferings } from "@cdktf/provider-aws/lib/data-aws-ec2-instance-type-offerings";
import type { LaunchTemplateBlockDeviceMappings } from "@cdktf/provider-aws/lib/launch-template";
import { Token } from "cdktf";
import { Construct } from "constructs";
import { sortedUnique } from "../../core/collections";
import { hcl } from "../../terraform/expressions";
import { condition, EACH_KEY, forEach, type Condition } from "../../terraform/meta-arguments";
import { fitsUserData } from "./rules/user-data";

/** IMDSv2 with a hop limit of 1 keeps pods outside the host network from reading a node's user data or credentials. */
export const METADATA_OPTIONS = {
  httpEndpoint: "enabled",
  httpTokens: "required",
  httpPutResponseHopLimit: 1,
} as const;

/** Returns the metadata options. If `tags` is true, the metadata service also exposes the instance's tags. */
export function metadataOptions(tags?: boolean): typeof METADATA_OPTIONS & { instanceMetadataTags?: string } {
  return { ...METADATA_OPTIONS, instanceMetadataTags: tags ? "enabled" : undefined };
}

/** A description of the instances to launch. Any field may be a Terraform expression. */
export interface Launch {
  /** The name that error messages use, such as `Node cp-01`. */
  readonly subject: string;
  readonly instanceTypes: string | readonly string[];
  readonly architecture: string;
  readonly cores: number | string;
  readonly memoryMiB: number | string;
  readonly rootVolumeGiB: number | string;
  readonly imageSizeGiB: number | string;
}

/** Looks up instance types in EC2, whose data is authoritative for the checks at plan time. */
export class InstanceTypeFacts extends Construct {
  private readonly types: DataAwsEc2InstanceType;
  private readonly offerings: DataAwsEc2InstanceTypeOfferings;

  constructor(scope: Construct, id: string, instanceTypes: readonly string[]) {
    super(scope, id);
    const names = hcl`toset(${sortedUnique(instanceTypes)})`;
    this.types = forEach(new DataAwsEc2InstanceType(this, "Resource", { instanceType: EACH_KEY }), names);
    this.offerings = forEach(
      new DataAwsEc2InstanceTypeOfferings(this, "zones", {
        locationType: "availability-zone",
        filter: [{ name: "instance-type", values: [EACH_KEY] }],
      }),
      names,
    );
  }

  /** Returns an expression for the list of EC2's descriptions of `instanceTypes`. */
  describe(instanceTypes: Launch["instanceTypes"]): string {
    return hcl`[for name in ${instanceTypes} : ${this.types}[name]]`;
  }

  /** Returns the condition that `test`, an expression about `type`, holds for each of the launch's instance types. */
  every(launch: Pick<Launch, "subject" | "instanceTypes">, test: string, fault: string): Condition {
    const failing = hcl`[for type in ${this.describe(launch.instanceTypes)} : type.instance_type if !(${test})]`;
    return condition(hcl`length(${failing}) == 0`, `${launch.subject}: ${hcl`join(", ", ${failing})`} ${fault}`);
  }

  /** Returns the condition that all types have one size. `fault` builds the message from the distinct sizes. */
  oneSize(
    instanceTypes: readonly string[],
    fault: (sizes: string) => string,
    size = hcl`[type.default_vcpus, type.memory_size]`,
  ): Condition {
    const sizes = hcl`distinct([for type in ${this.describe(instanceTypes)} : ${size}])`;
    return condition(hcl`length(${sizes}) == 1`, `${fault(sizes)} Give each size its own pool.`);
  }

  soldAsSpot(launch: Pick<Launch, "subject" | "instanceTypes">): Condition {
    return this.every(launch, hcl`contains(type.supported_usages_classes, "spot")`, "is not sold as spot. Remove it.");
  }

  /** Returns the conditions that the instance types and the root volume must meet to run Talos. */
  fit(launch: Launch): Condition[] {
    const { architecture, cores, memoryMiB, rootVolumeGiB, imageSizeGiB } = launch;
    const holdsImage = condition(
      hcl`${rootVolumeGiB} >= ${imageSizeGiB}`,
      `${launch.subject}: a root volume of ${rootVolumeGiB} GiB cannot hold its image of ${imageSizeGiB} GiB. Raise its size.`,
    );
    return [
      this.every(
        launch,
        hcl`contains(type.supported_architectures, ${architecture})`,
        `cannot boot an ${architecture} image. Change the type or the image.`,
      ),
      this.every(
        launch,
        hcl`type.default_vcpus >= ${cores} && type.memory_size >= ${memoryMiB}`,
        `has less than the ${cores} vCPU and ${memoryMiB} MiB that Talos needs. Use a larger type.`,
      ),
      this.every(
        launch,
        hcl`type.ebs_optimized_support != "unsupported"`,
        "cannot be EBS-optimised. Use a newer type.",
      ),
      // Terraform rejects a condition that has only constants, and synth has already validated constant sizes.
      ...([rootVolumeGiB, imageSizeGiB].some((size) => Token.isUnresolved(size)) ? [holdsImage] : []),
    ];
  }

  /** Returns the condition that each of `zones` offers at least one of the launch's instance types. */
  offeredIn(launch: Pick<Launch, "subject" | "instanceTypes">, zones: readonly string[]): Condition {
    const offered = hcl`flatten([for name in ${launch.instanceTypes} : ${this.offerings}[name].locations])`;
    const lacking = hcl`setsubtract(${zones}, ${offered})`;
    return condition(
      hcl`length(${lacking}) == 0`,
      `${launch.subject}: EC2 does not offer ${hcl`join(" or ", ${launch.instanceTypes})`} in ${hcl`join(", ", ${lacking})`}. Change the type or the zone.`,
    );
  }
}

/** Encodes a machine config as gzipped user data, which Talos unpacks, and returns the condition that it fits. */
export function userData(subject: string, machineConfig: string): { encoded: string; fits: Condition } {
  const encoded = hcl`base64gzip(${machineConfig})`;
  return { encoded, fits: fitsUserData(subject, encoded) };
}

/** Returns a launch template's block devices: an encrypted root volume that is deleted with the instance. */
export function rootVolume(
  deviceName: string,
  volumeSize: number,
  kmsKeyId?: string,
): LaunchTemplateBlockDeviceMappings[] {
  return [
    { deviceName, ebs: { volumeType: "gp3", volumeSize, encrypted: "true", kmsKeyId, deleteOnTermination: "true" } },
  ];
}
