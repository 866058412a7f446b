import { TerraformVariable } from "cdktf";
import { Construct } from "constructs";
import { sortedEntries } from "../../core/collections";
import { formatTaint, type Taint } from "../../core/kubernetes";
import { patternRule, problem } from "../../core/problems";
import { exportedSecret } from "../../terraform/across-stacks";
import { hcl } from "../../terraform/expressions";
import { checkProps } from "../../terraform/props";

export interface SuppliedWorkerConfigProps {
  /** The name of the Terraform variable. */
  readonly variable: string;
  /** The labels that the config must give its nodes, because an autoscaler expects them. */
  readonly labels: Readonly<Record<string, string>>;
  /** @default none */
  readonly taints?: readonly Taint[];
}

const variableNameRule = patternRule(/^[a-z_][a-z0-9_]*$/, "use lower-case letters, digits and underscores");

/** A pool's machine config that was made elsewhere, in a sensitive variable that is empty until there is one. */
export class SuppliedWorkerConfig extends Construct {
  readonly variable: TerraformVariable;
  /** The text of the config, as a sensitive token. */
  readonly text: string;
  /** An expression for whether there is a config. */
  readonly isGiven: string;

  constructor(scope: Construct, id: string, props: SuppliedWorkerConfigProps) {
    super(scope, id);
    const { variable: name, labels, taints = [] } = props;
    checkProps(this, props, problem(["variable"], variableNameRule(name)));
    this.variable = new TerraformVariable(this, "Resource", {
      description: "The machine config of a pool's workers. The pool has no instances until it is given.",
      type: "string",
      default: "",
      sensitive: true,
    });
    this.variable.overrideLogicalId(name);
    this.text = exportedSecret(this, "text", hcl`${this.variable.value}`);
    this.isGiven = hcl`nonsensitive(trimspace(${this.text}) != "")`;

    const documents = hcl`[for text in split("\\n---", ${this.text}) : try(yamldecode(text), null)]`;
    const some = (test: string): string => hcl`anytrue([for config in ${documents} : try(${test}, false)])`;
    const isWorker = some(hcl`config.machine.type == "worker"`);
    const demand = (holds: string, errorMessage: string): void =>
      this.variable.addValidation({ condition: hcl`trimspace(${this.text}) == "" || ${holds}`, errorMessage });
    const demandOfWorker = (holds: string, fault: string): void =>
      demand(hcl`!${isWorker} || ${holds}`, `The config ${fault}. Generate it from today's talconfig output.`);

    demand(isWorker, "This must be the text of a machine config whose machine.type is worker.");
    demandOfWorker(
      hcl`!${some(hcl`config.kind == "HostnameConfig" && config.hostname != ""`)} && !${some(hcl`config.machine.network.hostname != ""`)}`,
      "has a fixed hostname, which all of the pool's nodes would share",
    );
    for (const [key, value] of sortedEntries(labels)) {
      demandOfWorker(
        some(hcl`tostring(config.machine.nodeLabels[${key}]) == ${value}`),
        `lacks the pool's label ${key}=${value} in machine.nodeLabels`,
      );
    }
    for (const taint of taints) {
      const written = hcl`[for taint in config.machine.kubelet.extraConfig.registerWithTaints : join(" ", [taint.key, try(taint.value, ""), taint.effect])]`;
      demandOfWorker(
        some(hcl`contains(${written}, ${[taint.key, taint.value ?? "", taint.effect].join(" ")})`),
        `lacks the pool's taint ${formatTaint(taint)} in the kubelet's registerWithTaints`,
      );
    }
  }
}
