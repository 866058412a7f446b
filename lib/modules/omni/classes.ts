import { Construct } from "constructs";
import { mapValues, sortedEntries } from "../../core/collections";
import { clusterNameRule } from "../../core/names";
import { patternRule, problem, under, type Problem } from "../../core/problems";
import { EACH_VALUE, forEach } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { TerraformData } from "../../terraform/providers/terraform-data";
import { StackFiles } from "../../terraform/stack-files";
import { DELETE_CLASS, onCreate, onDestroy, REFUSE_FOREIGN_CLUSTER } from "./omnictl";
import { CONTROL_PLANES, omniEndpointRule, workerSetNameRule } from "./rules";
import { areDisjoint, classId, machineClassesYaml, OWNER_LABEL, selectorOf, type MachineLabels } from "./template";

export interface OmniClassesProps {
  /** The URL of Omni, such as `https://acme.omni.siderolabs.io`. */
  readonly endpoint: string;
  readonly clusterName: string;
  /** The cluster's owner label in Omni. The first deploy fails if a cluster of this name exists without it. */
  readonly owner: string;
  /** The labels of the control planes' machines. One of them should name the cluster. */
  readonly controlPlanes: MachineLabels;
  /** The labels of each set of workers, keyed by set name. No machine may match two classes. */
  readonly workers: Readonly<Record<string, MachineLabels>>;
}

export const selectorWordRule = patternRule(/^[\w./-]+$/, "use letters, digits and _./-");

function labelProblems(labels: MachineLabels): Problem[] {
  return [
    ...problem([], !Object.values(labels).some(Boolean) && "would match any machine; give it a label"),
    ...Object.entries(labels).flatMap(([key, value]) =>
      problem([key], selectorWordRule(key) ?? (value !== null && selectorWordRule(value))),
    ),
  ];
}

function classProblems({ controlPlanes, workers }: OmniClassesProps): Problem[] {
  const classes = [[CONTROL_PLANES, controlPlanes] as const, ...sortedEntries(workers)];
  return [
    ...under(["controlPlanes"], labelProblems(controlPlanes)),
    ...sortedEntries(workers).flatMap(([name, labels], index) => {
      const rival = classes.slice(0, index + 1).find(([, other]) => !areDisjoint(labels, other));
      const overlap = rival && `could take the machines of ${rival[0]}; give the two a label that differs`;
      return under(["workers", name], problem([], workerSetNameRule(name) ?? overlap), labelProblems(labels));
    }),
  ];
}

/**
 * A cluster's machine classes, which an `OmniCluster` applies. Machines must depend on `resource`: they then boot only
 * once the cluster's name is known to be free, and their class is deleted after them.
 */
export class OmniClasses extends Construct {
  /** The machine classes, as one resource keyed by machine set. */
  readonly resource: TerraformData;
  /** The path of the classes' YAML file, relative to the stack's folder. */
  readonly file: string;

  constructor(
    scope: Construct,
    id: string,
    readonly props: OmniClassesProps,
  ) {
    super(scope, id);
    const { endpoint, clusterName, owner } = props;
    checkProps(
      this,
      props,
      [
        ...problem(["endpoint"], omniEndpointRule(endpoint)),
        ...problem(["clusterName"], clusterNameRule(clusterName)),
        ...problem(["owner"], selectorWordRule(owner)),
        ...classProblems(props),
      ],
      ["clusterName", "controlPlanes", "owner", "workers"],
    );
    const classes = { [CONTROL_PLANES]: props.controlPlanes, ...props.workers };
    this.file = StackFiles.of(this).add(
      `${clusterName}/machine-classes.yaml`,
      machineClassesYaml(clusterName, classes),
    );

    const check = onCreate(REFUSE_FOREIGN_CLUSTER, {
      OMNI_ENDPOINT: endpoint,
      CLUSTER: clusterName,
      OWNED: selectorOf({ [OWNER_LABEL]: owner }),
    });
    const nameIsFree = new TerraformData(this, "name_check", {}, { provisioners: [check] });
    this.resource = forEach(
      new TerraformData(
        this,
        "Resource",
        { input: { OMNI_ENDPOINT: endpoint, CLASS: EACH_VALUE } },
        { dependsOn: [nameIsFree], provisioners: [onDestroy(DELETE_CLASS)] },
      ),
      mapValues(classes, (_, set) => classId(clusterName, set)),
    );
  }
}
