import { DataAwsEc2InstanceType } from "@cdktf/provider-aws/lib/data-aws-ec2-instance-type";
import { DataAwsEc2InstanceTypeOfferings } from "@cdktf/provider-aws/lib/data-aws-ec2-instance-type-offerings";
import { Token } from "cdktf";
import { Construct } from "constructs";
import { USER_DATA_LIMIT_BYTES } from "../../core/aws/user-data";
import { sortedUnique } from "../../core/collections";
import { hcl } from "../../terraform/expressions";
import { condition, EACH_KEY, forEach, type Condition } from "../../terraform/meta-arguments";

/** IMDSv2 only, and one hop, so that no pod off the host's network can read a node's user data or credentials. */
export const METADATA_OPTIONS = {
  httpEndpoint: "enabled",
  httpTokens: "required",
  httpPutResponseHopLimit: 1,
} as const;

/** What is about to be launched. Any field may be an expression. */
export interface Launch {
  /** How messages name it: `Node cp-01`. */
  readonly subject: string;
  readonly instanceTypes: string | readonly string[];
  readonly architecture: string;
  readonly cores: number | string;
  readonly memoryMiB: number | string;
  readonly rootVolumeGiB: number | string;
  readonly imageSizeGiB: number | string;
}

/** EC2's own facts about instance types, which have the last word at plan time. */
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

  /** An expression for the list of what EC2 says about each of `instanceTypes`. */
  describe(instanceTypes: Launch["instanceTypes"]): string {
    return hcl`[for name in ${instanceTypes} : ${this.types}[name]]`;
  }

  /** A condition that `test`, an expression about `type`, holds for each of the launch's types. */
  every(launch: Pick<Launch, "subject" | "instanceTypes">, test: string, fault: string): Condition {
    const failing = hcl`[for type in ${this.describe(launch.instanceTypes)} : type.instance_type if !(${test})]`;
    return condition(hcl`length(${failing}) == 0`, `${launch.subject}: ${hcl`join(", ", ${failing})`} ${fault}`);
  }

  /** The conditions under which Talos can run as launched. */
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
      // Terraform refuses a condition made of constants, and synth has judged those.
      ...([rootVolumeGiB, imageSizeGiB].some((size) => Token.isUnresolved(size)) ? [holdsImage] : []),
    ];
  }

  /** A condition that each of `zones` offers at least one of the launch's types. */
  offeredIn(launch: Pick<Launch, "subject" | "instanceTypes">, zones: readonly string[]): Condition {
    const offered = hcl`flatten([for name in ${launch.instanceTypes} : ${this.offerings}[name].locations])`;
    const lacking = hcl`setsubtract(${zones}, ${offered})`;
    return condition(
      hcl`length(${lacking}) == 0`,
      `${launch.subject}: EC2 does not offer ${hcl`join(" or ", ${launch.instanceTypes})`} in ${hcl`join(", ", ${lacking})`}. Change the type or the zone.`,
    );
  }
}

/** A machine config as EC2 takes it, and the condition that it fits. Talos unpacks the gzip. */
export function userData(subject: string, machineConfig: string): { encoded: string; fits: Condition } {
  const encoded = hcl`base64gzip(${machineConfig})`;
  const fits = condition(
    hcl`length(${encoded}) <= ${Math.floor(USER_DATA_LIMIT_BYTES / 3) * 4}`,
    `${subject}: the machine config passes EC2's ${USER_DATA_LIMIT_BYTES} bytes of user data. Shorten the patches.`,
  );
  return { encoded, fits };
}
