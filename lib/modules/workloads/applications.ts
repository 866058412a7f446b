import { Release } from "@cdktf/provider-helm/lib/release";
import { dependable, TerraformStack, type ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { createHash } from "node:crypto";
import { fromKeys, mapValues, sortedEntries } from "../../core/collections";
import { problem, type Problem } from "../../core/problems";
import type { Dependent } from "../../terraform/meta-arguments";
import { checkProps } from "../../terraform/props";
import { secretVariable } from "../../terraform/secret-variable";
import { HelmChart } from "../addons/chart";
import { KubernetesObjects, type KubernetesObject } from "../addons/objects";
import { Namespaces, namespacesFor } from "./namespaces";
import { applicationProblems } from "./rules/applications";
import { identityOf, isNamespace, objectsOf } from "./rules/objects";
import { installOrder, type Step } from "./rules/order";
import {
  manifestRelease,
  secretsRelease,
  secretVariableName,
  type ApplicationSettings,
  type ChartSettings,
  type ManifestSettings,
} from "./rules/settings";

export interface ApplicationsProps extends ApplicationSettings, Dependent {
  /** Whether the namespaces are created here. Otherwise `dependsOn` must cover them. @default true */
  readonly createNamespaces?: boolean;
  /** Whether a deploy waits for any pods. Turn it off if they cannot start yet. @default true */
  readonly wait?: boolean;
}

/** Returns a key that reads well in a plan, and that no other object gets. */
function keyOf(object: KubernetesObject, namespace?: string): string {
  const hash = createHash("sha256").update(identityOf(object, namespace)).digest("hex").slice(0, 6);
  return `${object.kind}-${object.metadata.name}-${hash}`.replace(/[^\w-]/g, "-");
}

/** A release of a name that is taken would upgrade the other one, and the next deploy would change it back. */
function takenNameProblems(scope: Construct, charts: NonNullable<ApplicationSettings["charts"]>): Problem[] {
  const releases = TerraformStack.of(scope)
    .node.findAll()
    .filter((child) => child instanceof Release);
  return sortedEntries(charts).flatMap(([name, { namespace = name }]) =>
    problem(
      ["charts", name],
      releases.some((release) => release.nameInput === name && release.namespaceInput === namespace) &&
        `the stack already has a release of this name in ${namespace}; rename this one, and set its chart`,
    ),
  );
}

/** The user's own Helm charts and Kubernetes objects, each installed after those that it waits for. */
export class Applications extends Construct {
  readonly charts: Readonly<Record<string, HelmChart>>;
  /** A manifest that holds only Namespaces has no entry. */
  readonly manifests: Readonly<Record<string, KubernetesObjects>>;
  private readonly first: readonly ITerraformDependable[];

  constructor(
    scope: Construct,
    id: string,
    private readonly props: ApplicationsProps,
  ) {
    super(scope, id);
    const { charts = {}, manifests = {}, createNamespaces = true, dependsOn = [] } = props;
    checkProps(this, props, [...applicationProblems(props), ...takenNameProblems(this, charts)]);
    const namespaces = createNamespaces ? namespacesFor(props) : {};
    this.first =
      Object.keys(namespaces).length > 0
        ? [new Namespaces(this, "namespaces", { namespaces, dependsOn }).release]
        : dependsOn;
    this.charts = mapValues(charts, (chart, name) => this.addChart(name, chart));
    this.manifests = Object.fromEntries(
      sortedEntries(manifests).flatMap(([name, manifest]) => this.addManifest(name, manifest)),
    );

    const order = installOrder(props);
    const releaseOf = (step: Step): Release | undefined => {
      const [kind, name = ""] = step.split(".");
      return (kind === "charts" ? this.charts : this.manifests)[name]?.release;
    };
    const waitsOf = (step: Step): Release[] =>
      (order.get(step) ?? []).flatMap((each) => releaseOf(each) ?? waitsOf(each));
    for (const step of order.keys()) {
      const release = releaseOf(step);
      if (release) release.dependsOn = [...new Set([...(release.dependsOn ?? []), ...waitsOf(step).map(dependable)])];
    }
  }

  private secret(chart: string, what: string, ...path: string[]): string {
    return secretVariable(
      TerraformStack.of(this),
      secretVariableName(chart, ...path),
      `${what} of the chart ${chart}.`,
    );
  }

  private addChart(name: string, settings: ChartSettings): HelmChart {
    const {
      repository,
      chart = name,
      version,
      namespace = name,
      values = {},
      secretValues = [],
      secrets = {},
    } = settings;
    const keyed = sortedEntries(secrets).map(([secret, keys]) => {
      const object = { apiVersion: "v1", kind: "Secret", metadata: { name: secret } };
      const stringData = fromKeys(keys, (key) =>
        this.secret(name, `The key ${key} in the Secret ${secret}`, secret, key),
      );
      return { key: keyOf(object, namespace), object, stringData };
    });
    const ofSecrets =
      keyed.length > 0 &&
      new KubernetesObjects(this, `secrets_${name}`, {
        name: secretsRelease(name),
        namespace,
        objects: Object.fromEntries(keyed.map(({ key, object }) => [key, object])),
        sensitiveFields: Object.fromEntries(keyed.map(({ key, stringData }) => [key, { stringData }])),
        dependsOn: this.first,
      });
    return new HelmChart(this, `chart_${name}`, {
      releaseName: name,
      chart: { name: chart, repository, version },
      namespace,
      values: Object.keys(values).length > 0 ? [values] : [],
      sensitiveValues: fromKeys(secretValues, (path) => this.secret(name, `The value ${path}`, path)),
      wait: (this.props.wait ?? true) && (settings.wait ?? true),
      timeoutSeconds: settings.timeoutSeconds,
      dependsOn: ofSecrets ? [ofSecrets.release] : this.first,
    });
  }

  private addManifest(name: string, settings: ManifestSettings): [string, KubernetesObjects][] {
    const { namespace = "default" } = settings;
    const objects = objectsOf(settings).filter((object) => !isNamespace(object));
    if (objects.length === 0) return [];
    const release = new KubernetesObjects(this, `manifest_${name}`, {
      name: manifestRelease(name),
      namespace,
      objects: Object.fromEntries(objects.map((object) => [keyOf(object, namespace), object])),
      verbatim: true,
      wait: this.props.wait,
      dependsOn: this.first,
    });
    return [[name, release]];
  }
}
