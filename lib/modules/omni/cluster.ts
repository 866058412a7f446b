import { Construct } from "constructs";
import { mapValues, sortedUnique } from "../../core/collections";
import { omniPatchRule } from "../../core/omni/rules";
import { clusterTemplateYaml, LAST_WEIGHT, selectorOf, type MachineSet } from "../../core/omni/template";
import { problem, under, type Problem } from "../../core/problems";
import type { Protection } from "../../core/protection";
import { extensionRule } from "../../core/talos/schematic";
import { kubernetesVersionRule, runsOnTalosRule, talosVersionRule } from "../../core/versions";
import { hcl } from "../../terraform/expressions";
import { MaskedPatches } from "../../terraform/masked-patches";
import { EACH_VALUE, forEach, type Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { TerraformData } from "../../terraform/providers/terraform-data";
import { StackFiles } from "../../terraform/stack-files";
import { OmniApi } from "./api";
import { selectorWordRule, type OmniClasses } from "./classes";
import {
  DELETE_CLUSTER,
  DELETE_MACHINE_SET,
  DELETE_TERMINATED,
  onCreate,
  onDestroy,
  REFUSE_DROPPED_CONTROL_PLANES,
  SYNC,
} from "./omnictl";

/** `dependsOn` has the machines, which Omni must let go of before they are destroyed. */
export interface OmniClusterProps extends Dependent {
  readonly classes: OmniClasses;
  /** Changing either version is an upgrade, which Omni performs. */
  readonly talosVersion: string;
  readonly kubernetesVersion: string;
  /** `names` has each control plane's `Name` label. */
  readonly controlPlane: MachineSet & { readonly names: readonly string[] };
  /** One for each of the classes' sets of workers. */
  readonly workers: Readonly<Record<string, MachineSet>>;
  /**
   * A token for a list of patches that are applied last and kept out of the stack's files.
   * @default none
   */
  readonly secretPatches?: string;
  /**
   * A token for a list of the ids of machines that are gone for good. Each sync first deletes them from Omni.
   * @default none
   */
  readonly terminatedMachines?: string;
  /** @default on */
  readonly protection?: Protection;
}

function setProblems({ patches = [], extensions = [] }: MachineSet): Problem[] {
  return [
    ...patches
      .flatMap((list, place) =>
        list.flatMap((patch, index) => problem(["patches", place, index], omniPatchRule(patch))),
      )
      .map((found) => ({ ...found, conceal: true })),
    ...extensions.flatMap((name, index) => problem(["extensions", index], extensionRule(name))),
  ];
}

function clusterProblems(props: OmniClusterProps): Problem[] {
  const { talosVersion, kubernetesVersion, controlPlane, workers } = props;
  const [sets, classes] = [workers, props.classes.props.workers].map((map) =>
    sortedUnique(Object.keys(map)).join(", "),
  );
  return [
    ...problem(["talosVersion"], talosVersionRule(talosVersion)),
    ...problem(
      ["kubernetesVersion"],
      kubernetesVersionRule(kubernetesVersion) ?? runsOnTalosRule(talosVersion)(kubernetesVersion),
    ),
    ...problem(
      ["controlPlane", "names"],
      controlPlane.names.length === 0 ? "list at least one" : controlPlane.names.map(selectorWordRule).find(Boolean),
    ),
    ...under(["controlPlane"], setProblems(controlPlane)),
    ...problem(["workers"], sets !== classes && `must have the names of the classes' workers: ${classes || "none"}`),
    ...Object.entries(workers).flatMap(([name, set]) => under(["workers", name], setProblems(set))),
  ];
}

/** An expression for the template with `secrets` at the end of every machine set's patches, or "" if there are none. */
function withSecrets(template: string, secrets: string): string {
  const documents = hcl`[for text in split("\\n---\\n", trimsuffix(${template}, "\\n")) : yamldecode(format("%s\\n", text))]`;
  const more = hcl`[for index, patch in ${secrets} : { idOverride = format("%d-%s-%03d", ${LAST_WEIGHT}, set.machineClass.name, index), inline = patch }]`;
  const texts = hcl`[for set in ${documents} : set.kind == "Cluster" ? yamlencode(set) : yamlencode(merge(set, { patches = concat(set.patches, ${more}) }))]`;
  // Terraform prints no provisioner's environment, but would hide omnictl's errors if that were sensitive.
  return hcl`nonsensitive(sensitive(length(${secrets}) == 0 ? "" : join("---\\n", ${texts})))`;
}

/** A cluster that Omni forms from the machines of its classes. Terraform needs `sh` and `omnictl` for it. */
export class OmniCluster extends Construct {
  /** Destroying it deletes the cluster. */
  readonly resource: TerraformData;
  /** One block, keyed by set of workers. Destroying one takes its machines out of the cluster. */
  readonly machineSets: TerraformData;
  /** Replaced, and so run again, when the classes or the template change. */
  readonly sync: TerraformData;
  readonly api: OmniApi;
  /** The path of the template, from the stack's folder. */
  readonly file: string;

  constructor(
    scope: Construct,
    id: string,
    private readonly props: OmniClusterProps,
  ) {
    super(scope, id);
    checkProps(this, props, clusterProblems(props));
    const { classes, controlPlane, dependsOn: machines = [] } = props;
    const { endpoint, clusterName, owner, workers } = classes.props;
    const size = controlPlane.names.length;
    const template = clusterTemplateYaml({ ...props, clusterName, owner, controlPlane: { ...controlPlane, size } });
    this.file = StackFiles.of(this).add(`${clusterName}/cluster-template.yaml`, template);

    // The sync that drops a set runs after its machines are gone, which is too late for Omni to drain them.
    this.machineSets = forEach(
      new TerraformData(
        this,
        "workers",
        { input: EACH_VALUE },
        { dependsOn: [classes.resource, ...machines], provisioners: [onDestroy(DELETE_MACHINE_SET)] },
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
        provisioners: [onDestroy(DELETE_CLUSTER)],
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
      onCreate(REFUSE_DROPPED_CONTROL_PLANES, { OMNI_ENDPOINT: endpoint, DROPPED: dropped.join(",") }),
      onCreate(DELETE_TERMINATED, {
        OMNI_ENDPOINT: endpoint,
        TERMINATED: terminatedMachines ? hcl`join(" ", ${terminatedMachines})` : "",
        DISCONNECTED: `${selectorOf(this.inCluster)},omni.sidero.dev/disconnected`,
      }),
      onCreate(SYNC, {
        OMNI_ENDPOINT: endpoint,
        CLASSES: classes.file,
        TEMPLATE: this.file,
        TEMPLATE_WITH_SECRETS: secretPatches ? withSecrets(template, secretPatches) : "",
        TEMPLATE_WITH_MASKS: masked ? withSecrets(template, masked) : "",
      }),
    ];
    // The texts themselves, so that a plan shows what changes in Omni.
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
