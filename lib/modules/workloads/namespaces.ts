import type { Construct } from "constructs";
import { fromKeys, merged, sortedEntries } from "../../core/collections";
import type { Dependent } from "../../terraform/meta-arguments";
import { KubernetesObjects, type KubernetesObject } from "../addons/objects";
import { KEPT_NAMESPACE } from "../addons/pods";
import { isNamespace, objectsOf } from "./rules/objects";
import type { ApplicationSettings, PodSecurityLevel } from "./rules/settings";

const BUILT_IN = ["default", "kube-node-lease", "kube-public", "kube-system"];

/** Returns a Namespace that Helm never deletes, as that would delete its volume claims too. */
export function keptNamespace(name: string, level?: PodSecurityLevel): KubernetesObject {
  const modes = ["enforce", "warn", "audit"].map((mode) => `pod-security.kubernetes.io/${mode}`);
  const metadata = { name, annotations: KEPT_NAMESPACE, ...(level && { labels: fromKeys(modes, () => level) }) };
  return { apiVersion: "v1", kind: "Namespace", metadata };
}

/** Returns the Namespaces that charts, manifests and `more` need, by name. A manifest's own are among them. */
export function namespacesFor(
  { charts = {}, manifests = {} }: ApplicationSettings,
  more: readonly string[] = [],
): Record<string, KubernetesObject> {
  const named = [...more, ...Object.values(manifests).flatMap(({ namespace }) => namespace ?? [])];
  const wanted = [
    ...named.filter((name) => !BUILT_IN.includes(name)).map((name) => keptNamespace(name)),
    ...Object.values(manifests)
      .flatMap(objectsOf)
      .filter(isNamespace)
      .flatMap((object) => [object, keptNamespace(object.metadata.name)]),
    ...sortedEntries(charts).flatMap(([name, { namespace = name, podSecurity }]) =>
      podSecurity || !BUILT_IN.includes(namespace) ? keptNamespace(namespace, podSecurity) : [],
    ),
  ];
  const byName = new Map<string, KubernetesObject>();
  for (const object of wanted) {
    const { name } = object.metadata;
    byName.set(name, merged(byName.get(name) ?? {}, object) as KubernetesObject);
  }
  return Object.fromEntries(byName);
}

export interface NamespacesProps extends Dependent {
  /** The Namespaces by name, as `namespacesFor` returns them. */
  readonly namespaces: Readonly<Record<string, KubernetesObject>>;
}

/** Creates namespaces, or adopts those that exist. */
export class Namespaces extends KubernetesObjects {
  constructor(scope: Construct, id: string, { namespaces, dependsOn }: NamespacesProps) {
    super(scope, id, { name: "namespaces", objects: namespaces, adopts: true, verbatim: true, dependsOn });
  }
}
