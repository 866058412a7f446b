import { DataAwsAmi } from "@cdktf/provider-aws/lib/data-aws-ami";
import { DataAwsAmiIds } from "@cdktf/provider-aws/lib/data-aws-ami-ids";
import { TerraformStack, Token } from "cdktf";
import { Construct } from "constructs";
import { sortedUnique } from "../../core/collections";
import { eachItem, problem } from "../../core/problems";
import { bareVersion, talosVersionRule } from "../../core/versions";
import { exported } from "../../terraform/across-stacks";
import { PlanWarning } from "../../terraform/blocks";
import { hcl, literal } from "../../terraform/expressions";
import { condition } from "../../terraform/meta-arguments";
import { Remembered } from "../../terraform/pins";
import { checkProps } from "../../terraform/props";
import { extensionRule, isPlain, kernelArgRule, schematicId, SIDERO_AMI_EXTENSION } from "../talos/schematic";
import { idRule } from "./rules/ids";
import {
  importedImageName,
  officialImageName,
  prefersImported,
  ROOT_DEVICE_NAME,
  SIDERO_ACCOUNT,
  type TalosImage,
} from "./rules/images";
import { ec2Architecture, type Architecture } from "./rules/instance-types";
import { regionRule } from "./rules/regions";
import { FACTORY_IMAGE_GIB, OFFICIAL_IMAGE_GIB } from "./rules/volumes";

/** An AMI. Any field may be a token. */
export interface Image {
  readonly id: string;
  /** The architecture as EC2 spells it: `x86_64` or `arm64`. */
  readonly architecture: string;
  readonly rootDeviceName: string;
  readonly rootSizeGiB: number | string;
}

export interface TalosImagesProps {
  readonly talosVersion: string;
  readonly region: string;
  /**
   * The image for every node and pool that does not specify its own.
   * @default Sidero's image for the version, region and architecture, or else the imported one
   */
  readonly amiId?: string;
  /**
   * The official extensions in the image of every node and pool that does not specify its own. Any extension other than
   * `ecr-credential-provider` needs an imported image.
   * @default none
   */
  readonly extensions?: readonly string[];
  /** The kernel arguments in the image of every node and pool that does not specify its own. @default none */
  readonly kernelArgs?: readonly string[];
  /**
   * The environment name in the `clusters image import` command that a plan suggests when an image is missing.
   * @default the stack's name
   */
  readonly environmentName?: string;
  /** Whether the nodes need the ECR credential provider, which an imported plain image lacks. @default false */
  readonly needsEcrProvider?: boolean;
}

const HAS_ECR_PROVIDER = condition(
  hcl`length(self.ids) > 0`,
  `Sidero publishes no AMI here, and a plain imported image lacks the program that enable_ecr needs. Add ${SIDERO_AMI_EXTENSION} to talos_extensions, import that image, and upgrade any running nodes before you set enable_ecr.`,
);

/** Finds the Talos images that nodes and pools boot. Each image is looked up once, and only if it is used. */
export class TalosImages extends Construct {
  readonly amiId?: string;
  private readonly found = new Map<string, Image>();

  constructor(
    scope: Construct,
    id: string,
    private readonly props: TalosImagesProps,
  ) {
    super(scope, id);
    checkProps(
      this,
      props,
      [
        ...problem(["talosVersion"], talosVersionRule(props.talosVersion)),
        ...problem(["region"], regionRule(props.region)),
        ...problem(["amiId"], props.amiId && idRule("ami")(props.amiId)),
        ...eachItem(["extensions"], props.extensions, extensionRule),
        ...eachItem(["kernelArgs"], props.kernelArgs, kernelArgRule),
      ],
      ["extensions", "kernelArgs", "talosVersion"],
    );
    this.amiId = props.amiId;
  }

  /** Returns the image with `amiId`, whatever it contains, or else finds one by architecture and schematic. */
  image(
    architecture: Architecture,
    amiId = this.amiId,
    extensions = this.props.extensions ?? [],
    kernelArgs = this.props.kernelArgs ?? [],
  ): Image {
    const wanted = { talosVersion: this.props.talosVersion, architecture, extensions, kernelArgs };
    const label = isPlain(wanted) ? architecture : `${architecture}-${schematicId(wanted).slice(0, 8)}`;
    const key = amiId ?? label;
    const image =
      this.found.get(key) ?? (amiId ? this.byId(amiId) : this.forOtherStacks(label, this.byName(label, wanted)));
    this.found.set(key, image);
    return image;
  }

  /** Returns whether `image` may select a non-Sidero AMI with these arguments. Sidero's needs a larger root volume. */
  isOwn(amiId = this.amiId, extensions = this.props.extensions, kernelArgs = this.props.kernelArgs): boolean {
    return Boolean(amiId) || !isPlain({ extensions, kernelArgs });
  }

  /** Another stack reads the results alone, because a whole lookup reads differently after an apply than in a plan. */
  private forOtherStacks(label: string, { id, rootSizeGiB: size, ...rest }: Image): Image {
    const rootSizeGiB = typeof size === "string" ? exported(this, `${label}_size`, size) : size;
    return { ...rest, id: exported(this, `${label}_id`, id), rootSizeGiB };
  }

  private byId(amiId: string): Image {
    const ami = new DataAwsAmi(this, Token.isUnresolved(amiId) ? `own-${this.found.size}` : amiId, {
      filter: [{ name: "image-id", values: [amiId] }],
      includeDeprecated: true,
    });
    this.warnOfStaleImage(ami, amiId);
    return {
      id: amiId,
      architecture: ami.architecture,
      rootDeviceName: ami.rootDeviceName,
      rootSizeGiB: hcl`max(0, [for disk in ${ami}.block_device_mappings : try(disk.ebs.volume_size, 0) if disk.device_name == ${ami}.root_device_name]...)`,
    };
  }

  /** Only the state knows that the version changed while the image did not. An image named for the version is fine. */
  private warnOfStaleImage(ami: DataAwsAmi, amiId: string): void {
    const version = bareVersion(this.props.talosVersion);
    const first = new Remembered(this, `${ami.node.id}_version`, version);
    first.addOverride("triggers_replace", amiId);
    const isCurrent = condition(
      hcl`${first}.input == ${version} || can(regex(${`(^|[^0-9])${version.replaceAll(".", "[.-]")}($|[^0-9])`}, ${ami}.name))`,
      `talos_version went from ${hcl`${first}.input`} to ${version}, but talos_ami is still ${amiId}, so the pools and any new node still boot the old image. Set talos_ami to an image of the new version.`,
    );
    new PlanWarning(this, `${ami.node.id}_is_current`, isCurrent);
  }

  /** Finds an image by its exact name, because the most recent match of a pattern would drift to other versions. */
  private byName(label: string, image: TalosImage): Image {
    const { region, needsEcrProvider, environmentName = TerraformStack.of(this).node.id } = this.props;
    const officialName = officialImageName(image, region);
    const name = importedImageName(image);
    const official =
      officialName &&
      new DataAwsAmiIds(this, label, {
        owners: [SIDERO_ACCOUNT],
        filter: [{ name: "name", values: [officialName] }],
        includeDeprecated: true,
        lifecycle: needsEcrProvider && isPlain(image) ? { postcondition: [HAS_ECR_PROVIDER] } : undefined,
      });
    const lack = official
      ? `Sidero publishes no AMI named ${officialName}, and none has been imported. Check the Talos version, or import it with:`
      : `No ${image.architecture} image with ${[...sortedUnique(image.extensions), ...(image.kernelArgs ?? [])].join(", ")} has been imported into ${region} (${name}). Import it with:`;
    const imported = new DataAwsAmiIds(this, `imported-${label}`, {
      owners: ["self"],
      filter: [
        { name: "name", values: [name] },
        { name: "state", values: ["available"] },
      ],
      lifecycle: {
        postcondition: [
          condition(
            official ? hcl`length(${official}.ids) + length(self.ids) > 0` : hcl`length(self.ids) > 0`,
            // The command is indented, because Terraform does not wrap an indented line.
            `${lack}\n\n  npx clusters image import ${literal(environmentName)}`,
          ),
        ],
      },
    });
    const common = { architecture: ec2Architecture(image.architecture), rootDeviceName: ROOT_DEVICE_NAME };
    // A destroy skips the postcondition, so this fallback keeps it from failing on an empty list.
    const missing = "ami-missing";
    if (!official) return { ...common, id: hcl`try(${imported}.ids[0], ${missing})`, rootSizeGiB: FACTORY_IMAGE_GIB };
    if (prefersImported(image)) {
      return {
        ...common,
        id: hcl`try(${imported}.ids[0], ${official}.ids[0], ${missing})`,
        rootSizeGiB: hcl`(length(${imported}.ids) > 0 ? ${FACTORY_IMAGE_GIB} : ${OFFICIAL_IMAGE_GIB})`,
      };
    }
    // Sidero's size also applies to an imported plain image, because Sidero's AMI replaces it once published.
    const id = hcl`try(${official}.ids[0], ${imported}.ids[0], ${missing})`;
    return { ...common, id, rootSizeGiB: OFFICIAL_IMAGE_GIB };
  }
}
