import { DataAwsEbsVolume } from "@cdktf/provider-aws/lib/data-aws-ebs-volume";
import { DataAwsEbsVolumes } from "@cdktf/provider-aws/lib/data-aws-ebs-volumes";
import { Construct } from "constructs";
import { filterValues } from "../../core/collections";
import { hcl } from "../../terraform/expressions";
import { condition, EACH_KEY, forEach } from "../../terraform/meta-arguments";
import { Preflight } from "../../terraform/preflight";
import { dataVolumeName, type Protection } from "../../terraform/protection";
import { TerraformData } from "../../terraform/providers/terraform-data";

export interface VolumeSizesProps {
  readonly clusterName: string;
  /** The kind of volume, which appears in its Name tag: `<cluster>-<node>-<kind>`. */
  readonly kind: "root" | "data";
  /** The sizes in GiB, by node name. */
  readonly sizes: Readonly<Record<string, number>>;
  /** The protection settings. A volume that is listed for a rebuild may shrink. */
  readonly protection?: Protection;
}

/** Fails a plan that would shrink an attached volume, which EC2 would refuse only half-way through the apply. */
export class VolumeSizes extends Construct {
  readonly resource: TerraformData;

  constructor(scope: Construct, id: string, { clusterName, kind, sizes, protection }: VolumeSizesProps) {
    super(scope, id);
    const listedAs = (node: string): string => (kind === "data" ? dataVolumeName(node) : node);
    const nameOf = (node: string): string => `${clusterName}-${node}-${kind}`;
    const attached = new DataAwsEbsVolumes(this, "attached", {
      filter: [
        { name: "tag:Cluster", values: [clusterName] },
        { name: "tag:Name", values: [nameOf("*")] },
        { name: "status", values: ["in-use"] },
      ],
    });
    const volumes = forEach(
      new DataAwsEbsVolume(this, "volume", { filter: [{ name: "volume-id", values: [EACH_KEY] }] }),
      hcl`toset(${attached}.ids)`,
    );
    const checked = filterValues(sizes, (_, node) => !protection?.rebuild?.includes(listedAs(node)));
    const live = hcl`{for volume in ${volumes} : volume.tags.Name => volume.size...}`;
    const size = hcl`min(lookup(${live}, ${nameOf(hcl`node`)}, [0])...)`;
    const shrinking = hcl`[for node, wanted in ${checked} : format("%s from %d to %d GiB", node, ${size}, wanted) if wanted < ${size}]`;
    const noneShrinks = condition(
      hcl`length(${shrinking}) == 0`,
      `EC2 cannot shrink a volume, and this plan would shrink the ${kind} volume of ${hcl`join(", ", ${shrinking})`}. ` +
        `Put the size back. To start again with a smaller, empty one, list "${listedAs("NODE")}" in rebuild_nodes and apply with -replace.`,
    );
    this.resource = new TerraformData(this, "Resource", {}, { lifecycle: { precondition: [noneShrinks] } });
    Preflight.add(this.resource);
  }
}
