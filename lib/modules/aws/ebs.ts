import { EbsVolume } from "@cdktf/provider-aws/lib/ebs-volume";
import { VolumeAttachment } from "@cdktf/provider-aws/lib/volume-attachment";
import { Token } from "cdktf";
import { Construct } from "constructs";
import { filterValues, mapValues } from "../../core/collections";
import { nodeNameProblems, type NodeRole } from "../../core/nodes";
import { problem, under } from "../../core/problems";
import { hcl } from "../../terraform/expressions";
import { Guard, NameGuard } from "../../terraform/guard";
import { EACH_KEY, EACH_VALUE, forEach } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { dataVolumeName, type Protected } from "../../terraform/protection";
import { ec2Tags, identityProblems } from "./identity";
import { warnOfOtherKeys } from "./key-warnings";
import type { ClusterIdentity } from "./rules/tags";
import { dataVolumeRule } from "./rules/volumes";
import { VolumeSizes } from "./volume-sizes";

export interface DataVolume {
  readonly role: NodeRole;
  readonly instanceId: string;
  /** The zone. It must not be read from the instance, or replacing the instance would replace the volume. */
  readonly availabilityZone: string;
  /** The size in GiB. Zero means that the node has no data volume. */
  readonly sizeGiB: number;
}

export interface EbsProps extends ClusterIdentity, Protected {
  /** The data volumes, by node name. */
  readonly volumes: Readonly<Record<string, DataVolume>>;
}

/** Data volumes that outlive their instance. Deleting a volume leaves a final snapshot. */
export class Ebs extends Construct {
  /** The volumes, as one `for_each` resource keyed by node name. */
  readonly volumes: EbsVolume;
  /** The attachments, as one `for_each` resource keyed by node name. */
  readonly attachments: VolumeAttachment;

  constructor(scope: Construct, id: string, props: EbsProps) {
    super(scope, id);
    checkProps(
      this,
      props,
      [
        ...identityProblems(props),
        ...under(["volumes"], nodeNameProblems(props.volumes)),
        ...Object.entries(props.volumes).flatMap(([name, { sizeGiB }]) =>
          problem(["volumes", name, "sizeGiB"], dataVolumeRule(sizeGiB)),
        ),
      ],
      ["volumes.#", "protection"],
    );
    const volumes = filterValues(props.volumes, ({ sizeGiB }) => sizeGiB !== 0);
    const { clusterName, protection, kmsKeyArn } = props;
    const names = Object.keys(volumes).map(dataVolumeName);
    const sizes = mapValues(volumes, ({ sizeGiB }) => sizeGiB);
    const checks = [
      new NameGuard(this, "guard", { kind: "volume", names, protection }),
      new VolumeSizes(this, "size_check", { clusterName, kind: "data", sizes, protection }),
    ];

    this.volumes = forEach(
      new EbsVolume(this, "data", {
        availabilityZone: hcl`each.value.zone`,
        size: Token.asNumber(hcl`each.value.size`),
        type: "gp3",
        encrypted: true,
        kmsKeyId: kmsKeyArn,
        finalSnapshot: true,
        tags: ec2Tags(props, `${EACH_KEY}-data`, { NodeType: hcl`each.value.role` }),
        dependsOn: checks.map(({ resource }) => resource),
        // Another key would replace the volume with an empty one.
        lifecycle: kmsKeyArn ? { ignoreChanges: ["kms_key_id"] } : undefined,
      }),
      mapValues(volumes, ({ role, availabilityZone, sizeGiB }) => ({ role, zone: availabilityZone, size: sizeGiB })),
    );
    this.attachments = forEach(
      new VolumeAttachment(this, "attachment", {
        deviceName: "/dev/xvdf",
        instanceId: EACH_VALUE,
        volumeId: hcl`${this.volumes}[each.key].id`,
        // Talos keeps the volume mounted, so a normal detach could hang. Stopping the node would leave it stopped.
        forceDetach: true,
      }),
      mapValues(volumes, ({ instanceId }) => instanceId),
    );
    const ids = Object.keys(volumes).map((name) => [dataVolumeName(name), hcl`${this.volumes}[${name}].id`] as const);
    new Guard(this, "guard", { kind: "volume", ids: Object.fromEntries(ids), protection });
    if (!kmsKeyArn) return;
    warnOfOtherKeys(
      this,
      kmsKeyArn,
      hcl`{for name, volume in ${this.volumes} : format(${dataVolumeName("%s")}, name) => volume.kms_key_id}`,
      (others) =>
        `These volumes get kms_key_arn only when they are rebuilt, which empties them: ${others}. To keep the data, copy it to a new node.`,
    );
  }
}
