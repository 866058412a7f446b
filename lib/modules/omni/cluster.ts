import { Construct } from "constructs";
import { mapValues, sortedUnique } from "../../core/collections";
import { concealed, eachEntry, eachItem, problem, under, type Problem } from "../../core/problems";
import { versionProblems } from "../../core/versions";
import { otherStackProblems } from "../../terraform/across-stacks";
import { hcl } from "../../terraform/expressions";
import { MaskedPatches } from "../../terraform/masked-patches";
import { EACH_VALUE, forEach, type Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import type { Protected } from "../../terraform/protection";
import { TerraformData } from "../../terraform/providers/terraform-data";
import { StackFiles } from "../../terraform/stack-files";
import { extensionRule } from "../talos/schematic";
import { OmniApi } from "./api";
import { selectorWordRule, type OmniClasses } from "./classes";
import * as omnictl from "./omnictl";
import { omniPatchRule } from "./rules";
import { clusterTemplateYaml, LAST_WEIGHT, selectorOf, type MachineSet } from "./template";

/** `dependsOn` must list the machines, because Omni has to release them before they are destroyed. */
export interface OmniClusterProps extends Dependent, Protected {
  readonly classes: OmniClasses;
  /** The Talos version. Changing it or `kubernetesVersion` makes Omni perform an upgrade. */
  readonly talosVersion: string;
  readonly kubernetesVersion: string;
  /** The machine set of the control planes. `names` lists each control plane's `Name` label. */
  readonly controlPlane: MachineSet & { readonly names: readonly string[] };
  /** The workers' machine sets, one for each set of workers in `classes`. */
  readonly workers: Readonly<Record<string, MachineSet>>;
  /**
   * A token for a list of patches that are applied last and kept out of the stack's files.
   * @default none
   */
  readonly secretPatches?: string;
  /**
   * A token for the list of ids of permanently terminated machines. Each sync first deletes them from Omni.
   * @default none
   */
  readonly terminatedMachines?: string;
}

function setProblems({ patches = [], extensions = [] }: MachineSet): Problem[] {
  return [
    ...patches.flatMap((list, place) => concealed(eachItem(["patches", place], list, omniPatchRule))),
    ...eachItem(["extensions"], extensions, extensionRule),
  ];
}

function clusterProblems(props: OmniClusterProps): Problem[] {
  const { controlPlane, workers } = props;
  const [sets, classes] = [workers, props.classes.props.workers].map((map) =>
    sortedUnique(Object.keys(map)).join(", "),
  );
  return [
    ...versionProblems(props),
    ...problem(
      ["controlPlane", "names"],
      controlPlane.names.length === 0 ? "list at least one" : controlPlane.names.map(selectorWordRule).find(Boolean),
    ),
    ...under(["controlPlane"], setProblems(controlPlane)),
    ...problem(["workers"], sets !== classes && `must have the names of the classes' workers: ${classes || "none"}`),
    ...eachEntry(["workers"], workers, (set) => setProblems(set)),
  ];
}

/** Returns an expression for the template with `secrets` added last to each set's patches, or "" without secrets. */
function withSecrets(template: string, secrets: string): string {
  const documents = hcl`[for text in split("\\n---\\n", trimsuffix(${template}, "\\n")) : yamldecode(format("%s\\n", text))]`;
  const more = hcl`[for index, patch in ${secrets} : { idOverride = format("%d-%s-%03d", ${LAST_WEIGHT}, set.machineClass.name, index), inline = patch }]`;
  const texts = hcl`[for set in ${documents} : set.kind == "Cluster" ? yamlencode(set) : yamlencode(merge(set, { patches = concat(set.patches, ${more}) }))]`;
  // Terraform prints no provisioner's environment, but would hide omnictl's errors if that were sensitive.
  return hcl`nonsensitive(sensitive(length(${secrets}) == 0 ? "" : join("---\\n", ${texts})))`;
}

/** A cluster that Omni forms from the machines of its classes. Terraform needs `sh` and `omnictl` for it. */
export class OmniCluster extends Construct {
  /** The resource that deletes the cluster from Omni when it is destroyed. */
  readonly resource: TerraformData;
  /** The workers' machine sets, keyed by name. Destroying a set removes its machines from the cluster. */
  readonly machineSets: TerraformData;
  /** The template sync, which is replaced, and so runs again, when the classes or the template change. */
  readonly sync: TerraformData;
  readonly api: OmniApi;
  /** The path of the cluster template, relative to the stack's folder. */
  readonly file: string;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: OmniClusterProps,
  ) {
    super(scope, id);
    checkProps(
      this,
      props,
      [
        ...otherStackProblems(this, ["classes"], props.classes, "the cluster applies their file from its own folder"),
        ...clusterProblems(props),
      ],
      ["controlPlane", "kubernetesVersion", "talosVersion", "workers"],
    );
    const { classes, controlPlane, dependsOn: machines = [] } = props;
    const { endpoint, clusterName, owner, workers } = classes.props;
    const size = controlPlane.names.length;
    const template = clusterTemplateYaml({ ...props, clusterName, owner, controlPlane: { ...controlPlane, size } });
    this.file = StackFiles.of(this).add(`${clusterName}/cluster-template.yaml`, template);

    // Each set deletes itself on destroy. The sync runs after its machines are gone, too late to drain them.
    this.machineSets = forEach(
      new TerraformData(
        this,
        "workers",
        { input: EACH_VALUE },
        { dependsOn: [classes.resource, ...machines], provisioners: [omnictl.onDestroy(omnictl.DELETE_MACHINE_SET)] },
      ),
      mapValues(workers, (labels, name) => ({
        OMNI_ENDPOINT: endpoint,
        MACHINE_SET: `${clusterName}-${name}`,
        TERMINATED: `${selectorOf({ ...labels, ...this.inCluster })},omni.sidero.dev/disconnected`,
      })),
    );
    this.resource = new TerraformData(
      this,
      "Resource",
      { input: { OMNI_ENDPOINT: endpoint, CLUSTER: clusterName } },
      {
        dependsOn: [this.machineSets],
        provisioners: [omnictl.onDestroy(omnictl.DELETE_CLUSTER)],
        lifecycle: { preventDestroy: props.protection?.enabled ?? true },
      },
    );
    this.sync = this.synchronise();
    this.api = new OmniApi(this, "api", { endpoint, clusterName, sync: this.sync, dependsOn: machines });
  }

  private get inCluster(): Record<string, string> {
    return { "omni.sidero.dev/cluster": this.props.classes.props.clusterName };
  }

  private synchronise(): TerraformData {
    const { classes, controlPlane, secretPatches, terminatedMachines } = this.props;
    const { endpoint, controlPlanes } = classes.props;
    const template = hcl`file(${this.file})`;
    const dropped = [
      selectorOf({ ...controlPlanes, ...this.inCluster }),
      "Name",
      ...sortedUnique(controlPlane.names).map((name) => `Name!=${name}`),
    ];
    const masked = secretPatches && new MaskedPatches(this, "masked", secretPatches).patches;
    const provisioners = [
      omnictl.onCreate(omnictl.REFUSE_DROPPED_CONTROL_PLANES, { OMNI_ENDPOINT: endpoint, DROPPED: dropped.join(",") }),
      omnictl.onCreate(omnictl.DELETE_TERMINATED, {
        OMNI_ENDPOINT: endpoint,
        TERMINATED: terminatedMachines ? hcl`join(" ", ${terminatedMachines})` : "",
        DISCONNECTED: `${selectorOf(this.inCluster)},omni.sidero.dev/disconnected`,
      }),
      omnictl.onCreate(omnictl.SYNC, {
        OMNI_ENDPOINT: endpoint,
        CLASSES: classes.file,
        TEMPLATE: this.file,
        TEMPLATE_WITH_SECRETS: secretPatches ? withSecrets(template, secretPatches) : "",
        TEMPLATE_WITH_MASKS: masked ? withSecrets(template, masked) : "",
      }),
    ];
    // The triggers hold the files' full text, so that a plan shows what will change in Omni.
    const triggers = {
      classes: hcl`file(${classes.file})`,
      template,
      secret_patches: secretPatches && hcl`sha256(jsonencode(${secretPatches}))`,
    };
    return new TerraformData(
      this,
      "sync",
      { triggers_replace: triggers },
      { dependsOn: [this.resource], provisioners },
    );
  }
}
