import { DataAwsAmi } from "@cdktf/provider-aws/lib/data-aws-ami";
import { DataAwsAmiIds } from "@cdktf/provider-aws/lib/data-aws-ami-ids";
import { Token } from "cdktf";
import { Construct } from "constructs";
import { idRule } from "../../core/aws/ids";
import { ec2Architecture, type Architecture } from "../../core/aws/instance-types";
import { regionRule } from "../../core/aws/regions";
import { OFFICIAL_IMAGE_GIB } from "../../core/aws/volumes";
import { problem } from "../../core/problems";
import { bareVersion, talosVersionRule } from "../../core/versions";
import { hcl } from "../../terraform/expressions";
import { condition } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";

const SIDERO_ACCOUNT = "540036508848";

/** An AMI. Any field may be a token. */
export interface Image {
  readonly id: string;
  /** As EC2 spells it: `x86_64` or `arm64`. */
  readonly architecture: string;
  readonly rootDeviceName: string;
  readonly rootSizeGiB: number | string;
}

export interface TalosImagesProps {
  readonly talosVersion: string;
  readonly region: string;
  /**
   * The image for every node and pool that names none of its own.
   * @default Sidero's image for the version, region and architecture
   */
  readonly amiId?: string;
}

/** Finds the Talos images that nodes and pools boot. Each is looked up once, and only if it is used. */
export class TalosImages extends Construct {
  readonly amiId?: string;
  private readonly found = new Map<string, Image>();

  constructor(
    scope: Construct,
    id: string,
    private readonly props: TalosImagesProps,
  ) {
    super(scope, id);
    checkProps(this, props, [
      ...problem(["talosVersion"], talosVersionRule(props.talosVersion)),
      ...problem(["region"], regionRule(props.region)),
      ...problem(["amiId"], props.amiId && idRule("ami")(props.amiId)),
    ]);
    this.amiId = props.amiId;
  }

  image(architecture: Architecture, amiId = this.amiId): Image {
    const key = amiId ?? architecture;
    const image = this.found.get(key) ?? (amiId ? this.byId(amiId) : this.official(architecture));
    this.found.set(key, image);
    return image;
  }

  private byId(amiId: string): Image {
    const ami = new DataAwsAmi(this, Token.isUnresolved(amiId) ? `own-${this.found.size}` : amiId, {
      filter: [{ name: "image-id", values: [amiId] }],
      includeDeprecated: true,
    });
    return {
      id: amiId,
      architecture: ami.architecture,
      rootDeviceName: ami.rootDeviceName,
      rootSizeGiB: hcl`max(0, [for disk in ${ami}.block_device_mappings : try(disk.ebs.volume_size, 0) if disk.device_name == ${ami}.root_device_name]...)`,
    };
  }

  /** By exact name: the most recent match of a pattern would drift to other versions. */
  private official(architecture: Architecture): Image {
    const { talosVersion, region } = this.props;
    const name = `talos-v${bareVersion(talosVersion)}-${region}-${architecture}`;
    const matches = new DataAwsAmiIds(this, architecture, {
      owners: [SIDERO_ACCOUNT],
      filter: [{ name: "name", values: [name] }],
      includeDeprecated: true,
      lifecycle: {
        postcondition: [
          condition(
            hcl`length(self.ids) > 0`,
            `Sidero publishes no AMI named ${name}. Check the Talos version, or import the image into ${region} and give its id as talos_ami.`,
          ),
        ],
      },
    });
    return {
      // A destroy passes over the postcondition, and must not then fail on an empty list.
      id: hcl`try(${matches}.ids[0], "ami-missing")`,
      architecture: ec2Architecture(architecture),
      rootDeviceName: "/dev/xvda",
      rootSizeGiB: OFFICIAL_IMAGE_GIB,
    };
  }
}
