import { Release } from "@cdktf/provider-helm/lib/release";
import { TerraformLocal, TerraformStack } from "cdktf";
import { addCustomSynthesis } from "cdktf/lib/synthesize/synthesizer";
import { Construct } from "constructs";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sortedEntries } from "../../core/collections";
import { dnsLabelRule, shorten } from "../../core/names";
import { patternRule, problem } from "../../core/problems";
import { hcl, literal } from "../../terraform/expressions";
import type { Condition, Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";

export interface KubernetesObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly [field: string]: unknown };
  readonly [field: string]: unknown;
}

export interface KubernetesObjectsProps extends Dependent {
  /** Names the Helm release. A long name is shortened. */
  readonly name: string;
  /**
   * The release's namespace, and that of objects that name none. It must exist.
   * @default kube-system
   */
  readonly namespace?: string;
  /** By any key of letters, digits, hyphens and underscores. Text arrives as typed, and tokens resolve. */
  readonly objects: Readonly<Record<string, KubernetesObject>>;
  /**
   * Further fields of those objects, by the same keys, that no plan may show.
   * @default none
   */
  readonly sensitiveFields?: Readonly<Record<string, object>>;
  /**
   * Whether a deploy waits until the objects are ready, and a destroy until their finalizers have let them go.
   * @default true
   */
  readonly wait?: boolean;
  /** @default 600 */
  readonly timeoutSeconds?: number;
  /** @default none */
  readonly preconditions?: readonly Condition[];
}

/** Relative to the stack's folder, where Terraform runs. */
const CHART_PATH = "charts/objects";

/** Helm notices a change to the files only by this number. */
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
 * Any Kubernetes objects, as one Helm release of a small chart that synth writes beside cdk.tf.json. Unlike
 * `kubernetes_manifest` it needs neither the cluster nor a CRD while planning. It needs a Helm provider.
 */
export class KubernetesObjects extends Construct {
  readonly release: Release;

  constructor(scope: Construct, id: string, props: KubernetesObjectsProps) {
    super(scope, id);
    const { objects, sensitiveFields = {}, namespace = "kube-system", preconditions = [], dependsOn } = props;
    const name = shorten(props.name, LONGEST_RELEASE_NAME);
    checkProps(this, props, [
      ...problem(["name"], dnsLabelRule(name)),
      ...problem(["namespace"], dnsLabelRule(namespace)),
      ...Object.keys(objects).flatMap((key) => problem(["objects"], keyRule(key) && `"${key}": ${keyRule(key)}`)),
      ...Object.keys(sensitiveFields).flatMap((key) =>
        problem(["sensitiveFields"], !(key in objects) && `"${key}" is not among the objects; use one of their keys`),
      ),
    ]);
    // Helm's own plan shows a release's old values, except for those that were set this way.
    const setSensitive = sortedEntries(sensitiveFields).map(([key, fields]) => ({
      name: `sensitive.${key}`,
      type: "string",
      value: hcl`base64encode(jsonencode(${fields}))`,
    }));
    this.release = new Release(this, "Resource", {
      name,
      namespace,
      chart: `./${CHART_PATH}`,
      // Without it the provider asks the cluster while planning, when there may be none yet.
      version: CHART_VERSION,
      values: [hcl`yamlencode({ objects = ${new TerraformLocal(this, "objects", literal(objects))} })`],
      setSensitive: setSensitive.length > 0 ? setSensitive : undefined,
      wait: props.wait ?? true,
      timeout: props.timeoutSeconds ?? 600,
      maxHistory: 10,
      upgradeInstall: true,
      dependsOn: dependsOn && [...dependsOn],
      lifecycle: preconditions.length > 0 ? { precondition: [...preconditions] } : undefined,
    });

    addCustomSynthesis(this, {
      onSynthesize: ({ manifest }) => {
        const { workingDirectory } = manifest.forStack(TerraformStack.of(this));
        for (const [file, content] of Object.entries(CHART_FILES)) {
          const path = join(manifest.outdir, workingDirectory, CHART_PATH, file);
          mkdirSync(dirname(path), { recursive: true });
          writeFileSync(path, content);
        }
      },
    });
  }
}
