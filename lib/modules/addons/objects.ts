import { Release } from "@cdktf/provider-helm/lib/release";
import { TerraformLocal } from "cdktf";
import { addCustomSynthesis } from "cdktf/lib/synthesize/synthesizer";
import { Construct } from "constructs";
import { sortedEntries } from "../../core/collections";
import { dnsLabelRule, shorten } from "../../core/names";
import { eachField, patternRule, problem } from "../../core/problems";
import { toYaml } from "../../core/yaml";
import { dependenciesOf } from "../../terraform/across-stacks";
import { hcl, literal } from "../../terraform/expressions";
import type { Condition, Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { writeStackFiles } from "../../terraform/stack-files";

export interface KubernetesObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly [field: string]: unknown };
  readonly [field: string]: unknown;
}

export interface KubernetesObjectsProps extends Dependent {
  /** The name of the Helm release. A long name is shortened. */
  readonly name: string;
  /** The namespace of the release, and of objects that specify none. @default kube-system */
  readonly namespace?: string;
  /** Whether to create a missing namespace. Helm never deletes a namespace created this way. @default false */
  readonly createNamespace?: boolean;
  /** The objects, under keys of letters, digits, hyphens and underscores. Text stays literal, and tokens resolve. */
  readonly objects: Readonly<Record<string, KubernetesObject>>;
  /** Additional fields of the objects, under the same keys, that must not appear in a plan. @default none */
  readonly sensitiveFields?: Readonly<Record<string, object>>;
  /** Whether a deploy waits until the objects are ready, and a destroy waits for their finalizers. @default true */
  readonly wait?: boolean;
  /** Whether the release takes over objects that exist. @default false */
  readonly adopts?: boolean;
  /** Whether to pass the objects as YAML text, in which no tool drops an empty map or a null. @default false */
  readonly verbatim?: boolean;
  /** @default 600 */
  readonly timeoutSeconds?: number;
  /** @default none */
  readonly preconditions?: readonly Condition[];
}

/** The chart's path, relative to the stack's folder, where Terraform runs. */
const CHART_PATH = "charts/objects";

/** Helm detects a change to the chart's files only if this version changes. */
const CHART_VERSION = "1.0.0";

const CHART_FILES = {
  "Chart.yaml": `apiVersion: v2
name: objects
description: Prints the Kubernetes objects in its values
version: ${CHART_VERSION}
`,
  "values.yaml": `objects: {}
sensitive: {}
`,
  "templates/objects.yaml": `{{- range $key, $object := .Values.objects }}
---
{{ mergeOverwrite (deepCopy $object) (get $.Values.sensitive $key | b64dec | default "{}" | mustFromJson) | mustToJson }}
{{- end }}
`,
};

const LONGEST_RELEASE_NAME = 53;
const keyRule = patternRule(/^[\w-]+$/, "use a key of letters, digits, hyphens and underscores");

/**
 * Installs arbitrary Kubernetes objects as one Helm release of a small chart that synth writes beside cdk.tf.json.
 * Unlike `kubernetes_manifest`, it needs neither the cluster nor a CRD at plan time. The stack needs a Helm provider.
 */
export class KubernetesObjects extends Construct {
  readonly release: Release;

  constructor(scope: Construct, id: string, props: KubernetesObjectsProps) {
    super(scope, id);
    const { objects, sensitiveFields = {}, namespace = "kube-system", preconditions = [], dependsOn } = props;
    const name = shorten(props.name, LONGEST_RELEASE_NAME);
    checkProps(this, props, [
      ...eachField({ name: dnsLabelRule(name), namespace: dnsLabelRule(namespace) }),
      ...Object.keys(objects).flatMap((key) => problem(["objects"], keyRule(key) && `"${key}": ${keyRule(key)}`)),
      ...Object.keys(sensitiveFields).flatMap((key) =>
        problem(["sensitiveFields"], !(key in objects) && `"${key}" is not among the objects; use one of their keys`),
      ),
    ]);
    // The Helm provider shows a release's old values in a plan, except for those passed through `set_sensitive`.
    const setSensitive = sortedEntries(sensitiveFields).map(([key, fields]) => ({
      name: `sensitive.${key}`,
      type: "string",
      value: hcl`base64encode(jsonencode(${fields}))`,
    }));
    this.release = new Release(this, "Resource", {
      name,
      namespace,
      createNamespace: props.createNamespace,
      chart: `./${CHART_PATH}`,
      // Without a version, the provider queries the cluster at plan time, when the cluster may not exist yet.
      version: CHART_VERSION,
      values: props.verbatim
        ? [literal(toYaml({ objects }))]
        : [hcl`yamlencode({ objects = ${new TerraformLocal(this, "objects", literal(objects))} })`],
      takeOwnership: props.adopts,
      setSensitive: setSensitive.length > 0 ? setSensitive : undefined,
      wait: props.wait ?? true,
      timeout: props.timeoutSeconds ?? 600,
      maxHistory: 10,
      upgradeInstall: true,
      dependsOn: dependenciesOf(this, dependsOn),
      lifecycle: preconditions.length > 0 ? { precondition: [...preconditions] } : undefined,
    });

    addCustomSynthesis(this, { onSynthesize: (session) => writeStackFiles(this, session, CHART_PATH, CHART_FILES) });
  }
}
