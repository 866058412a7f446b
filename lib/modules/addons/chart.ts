import { Release } from "@cdktf/provider-helm/lib/release";
import { Construct } from "constructs";
import { sortedEntries } from "../../core/collections";
import { dnsLabelRule } from "../../core/names";
import { ifSet } from "../../core/problems";
import { toYaml } from "../../core/yaml";
import { dependenciesOf } from "../../terraform/across-stacks";
import { hcl, literal } from "../../terraform/expressions";
import type { Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { releaseNameRule } from "./chart-rules";

/** A user's changes to one add-on. */
export interface AddonOverrides {
  /**
   * Whether the stack installs the add-on. Set it to false to install the add-on yourself, for example with GitOps. Its
   * permissions and node settings are still created.
   * @default true
   */
  readonly enabled?: boolean;
  /** @default the version that the add-on is tested with */
  readonly version?: string;
  /** @default the chart's own repository */
  readonly repository?: string;
  /** Helm values, merged over the project's values as Helm merges values files. @default none */
  readonly values?: Readonly<Record<string, unknown>>;
}

export interface AddonProps extends Dependent {
  /** @default none */
  readonly overrides?: Omit<AddonOverrides, "enabled">;
  /**
   * Whether the deploy waits for the pods. Turn it off if they need something that is installed later.
   * @default true
   */
  readonly wait?: boolean;
}

export interface Chart {
  readonly name: string;
  readonly repository: string;
  readonly version: string;
}

export interface HelmChartProps extends AddonProps {
  readonly chart: Chart;
  /** The values files, where a later file takes precedence. The user's overrides are applied last. @default none */
  readonly values?: readonly object[];
  /** @default the chart's name */
  readonly releaseName?: string;
  /** @default kube-system, which Talos exempts from Pod Security */
  readonly namespace?: string;
  /** Whether to create a missing namespace. Helm never deletes a namespace created this way. @default false */
  readonly createNamespace?: boolean;
  /** @default false */
  readonly skipCrds?: boolean;
  /** Tokens for text that must not appear in a plan, each by its dotted path in the values. @default none */
  readonly sensitiveValues?: Readonly<Record<string, string>>;
  /** @default 600 */
  readonly timeoutSeconds?: number;
}

/** A Helm release of an upstream chart. The stack needs a Helm provider. */
export class HelmChart extends Construct {
  readonly release: Release;

  constructor(scope: Construct, id: string, props: HelmChartProps) {
    super(scope, id);
    const { chart, values = [], overrides = {}, wait = true, dependsOn } = props;
    checkProps(
      this,
      props,
      [
        ...ifSet(["releaseName"], props.releaseName, releaseNameRule),
        ...ifSet(["namespace"], props.namespace, dnsLabelRule),
      ],
      ["values.[]", "overrides.values.[]"],
    );
    const setSensitive = sortedEntries(props.sensitiveValues ?? {}).map(([name, value]) => ({
      name,
      type: "string",
      // Helm would split the text at a comma, and read a list from a brace.
      value: hcl`replace(${value}, ${String.raw`/([\\,{])/`}, ${String.raw`\$1`})`,
    }));
    this.release = new Release(this, "Resource", {
      name: props.releaseName ?? chart.name,
      chart: chart.name,
      namespace: props.namespace ?? "kube-system",
      repository: literal(overrides.repository ?? chart.repository),
      version: literal(overrides.version ?? chart.version),
      values: literal([...values, ...(overrides.values ? [overrides.values] : [])].map(toYaml)),
      setSensitive: setSensitive.length > 0 ? setSensitive : undefined,
      createNamespace: props.createNamespace,
      skipCrds: props.skipCrds,
      wait,
      timeout: props.timeoutSeconds ?? 600,
      maxHistory: 10,
      // Terraform adopts a release that an interrupted run left behind, instead of failing.
      upgradeInstall: true,
      dependsOn: dependenciesOf(this, dependsOn),
    });
  }
}
