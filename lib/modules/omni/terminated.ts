import { DataAwsInstances } from "@cdktf/provider-aws/lib/data-aws-instances";
import { TerraformLocal, Token } from "cdktf";
import { Construct } from "constructs";
import { hcl } from "../../terraform/expressions";
import { DataExternal } from "../../terraform/providers/external";
import { PRINT_MACHINES, SHELL } from "./omnictl";
import { selectorOf, type MachineLabels } from "./template";

export interface TerminatedMachinesProps {
  readonly endpoint: string;
  readonly clusterName: string;
  /** The labels of the control planes' machines. */
  readonly controlPlanes: MachineLabels;
  /** The labels that every worker's machine has, and no control plane's. */
  readonly workers: MachineLabels;
}

const NOT_TERMINATED = ["pending", "running", "stopping", "stopped", "shutting-down"];

/** EC2 takes up to 200 values in a request's filters. */
const IDS_PER_REQUEST = 100;

/**
 * Finds the workers that Omni still lists although EC2 has terminated their instances. Omni is queried before EC2, and
 * a terminated instance never comes back, so the result stays valid however late a plan is applied.
 */
export class TerminatedMachines extends Construct {
  /** A token for a list of the machines' ids in Omni. */
  readonly ids: string;

  constructor(scope: Construct, id: string, props: TerminatedMachinesProps) {
    super(scope, id);
    const { endpoint, clusterName } = props;
    const onAws = (labels: MachineLabels, state: string): string =>
      `${selectorOf({ ...labels, "omni.sidero.dev/platform": "aws" })},omni.sidero.dev/${state}`;
    const selectors = [
      onAws({ ...props.workers, "omni.sidero.dev/cluster": clusterName }, "disconnected"),
      onAws(props.controlPlanes, "connected"),
    ];
    const listed = new DataExternal(this, "machines", {
      program: [...SHELL, PRINT_MACHINES, "sh", endpoint, ...selectors],
    });
    // Each of these locals maps a machine's id in Omni to its EC2 instance id.
    const machinesIn = (key: string): TerraformLocal =>
      new TerraformLocal(
        this,
        key,
        hcl`{for pair in regexall(${"(?m)^(.+)\n(i-[0-9a-f]+)$"}, base64decode(${listed}.result[${key}])) : pair[0] => pair[1]}`,
      );
    const [workers, controlPlanes] = [machinesIn("workers"), machinesIn("control_planes")];

    const batches = hcl`chunklist(concat(values(${workers}), values(${controlPlanes})), ${IDS_PER_REQUEST})`;
    const found = new DataAwsInstances(this, "instances", {
      instanceStateNames: NOT_TERMINATED,
      filter: [{ name: "instance-id", values: Token.asList(hcl`${batches}[count.index]`) }],
    });
    found.addOverride("count", hcl`length(${workers}) == 0 ? 0 : length(${batches})`);
    const existing = new TerraformLocal(this, "existing", hcl`flatten(${found}[*].ids)`);

    // EC2 also omits instances of other accounts and regions, so finding the control planes confirms the right one.
    const isOurs = hcl`length(${controlPlanes}) > 0 && length(setsubtract(values(${controlPlanes}), ${existing})) == 0`;
    this.ids = hcl`[for machine, instance in ${workers} : machine if ${isOurs} && !contains(${existing}, instance)]`;
  }
}
