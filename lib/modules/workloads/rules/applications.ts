import { sortedEntries } from "../../../core/collections";
import { objectNameRule } from "../../../core/kubernetes";
import { dnsLabelRule } from "../../../core/names";
import {
  concealed,
  eachEntry,
  eachField,
  eachItem,
  patternRule,
  problem,
  valueAt,
  type Problem,
} from "../../../core/problems";
import { chartRepositoryRule, chartVersionRule } from "../../addons/chart-rules";
import { duplicateProblems, type Use } from "../../talos/lan";
import { identityOf, objectsOf, parseManifest } from "./objects";
import { orderProblems } from "./order";
import {
  manifestRelease,
  secretsRelease,
  secretVariableName,
  type ApplicationSettings,
  type ChartSettings,
  type ManifestSettings,
  type PodSecurityLevel,
} from "./settings";

/** Helm's limit is 53, and a chart's Secrets and a manifest get a release with a longer name. */
const LONGEST_NAME = 44;

function nameRule(name: string): string | undefined {
  return dnsLabelRule(name) ?? (name.length > LONGEST_NAME ? `use at most ${LONGEST_NAME} characters` : undefined);
}

/** The Helm provider hides a secret in a plan only at a path of plain keys. */
const valuePathRule = patternRule(
  /^[\w-]+(\.[\w-]+)*$/,
  'write a path of plain keys, as in "auth.password"; for a place in a list, use secrets and name the Secret in values',
);

const secretKeyRule = patternRule(/^[\w.-]{1,253}$/, "use letters, digits, hyphens, dots and underscores");

function chartProblems(settings: ChartSettings, name: string): Problem[] {
  const { repository, chart = name, version, namespace = name, secrets = {}, timeoutSeconds = 1 } = settings;
  return [
    ...problem([], nameRule(name)),
    ...eachField({
      repository:
        chartRepositoryRule(repository) ??
        (repository.startsWith("oci:") &&
          settings.chart === undefined &&
          repository.split("/").slice(-2).join() === `charts,${name}` &&
          `the chart's name is added to this; end it before /${name}`),
      chart: !/^[\w][\w.-]*$/.test(chart) && "write only the chart's name, and put the rest in repository",
      version: chartVersionRule(version),
      namespace: settings.namespace !== undefined && dnsLabelRule(namespace),
      podSecurity:
        settings.podSecurity &&
        namespace === "kube-system" &&
        "the cluster's own pods need kube-system as it is; remove this, or use another namespace",
      timeoutSeconds: !(Number.isInteger(timeoutSeconds) && timeoutSeconds > 0) && "use a whole number above 0",
    }),
    ...eachItem(["secretValues"], settings.secretValues, valuePathRule),
    ...eachEntry(["secrets"], secrets, (keys, secret) => [
      ...problem([], objectNameRule(secret) ?? (keys.length === 0 && "is empty; list the Secret's keys")),
      ...eachItem([], keys, secretKeyRule),
    ]),
  ];
}

function contentRule(settings: ManifestSettings, name: string): string | undefined {
  const objects = parseManifest(settings);
  if (typeof objects === "string") return objects;
  const defined = objects
    .filter(({ kind }) => kind === "CustomResourceDefinition")
    .map(({ spec }) => [valueAt(spec, ["group"]), valueAt(spec, ["names", "kind"])].join());
  const early = objects.find(({ apiVersion, kind }) => defined.includes([apiVersion.split("/")[0], kind].join()));
  return (
    early &&
    `Helm cannot install a ${early.kind} together with its definition; move it to a manifest with depends_on = ["${name}"]`
  );
}

function manifestProblems(settings: ManifestSettings, name: string): Problem[] {
  return [
    ...concealed(problem([], nameRule(name) ?? contentRule(settings, name))),
    ...problem(["namespace"], settings.namespace !== undefined && dnsLabelRule(settings.namespace)),
  ];
}

/** Finds two settings that would share a variable, a release or an object. */
function collisionProblems({ charts = {}, manifests = {} }: ApplicationSettings): Problem[] {
  const uses = [
    ...sortedEntries(charts).flatMap(([name, chart]) => {
      const { namespace = name, secretValues = [], secrets = {} } = chart;
      const keys = sortedEntries(secrets).flatMap(([secret, names]) => names.map((key) => [secret, key]));
      const releases = [name, ...(keys.length > 0 ? [secretsRelease(name)] : [])];
      return [
        ...[...secretValues.map((path) => [path]), ...keys].map(
          (path) => `TF_VAR_${secretVariableName(name, ...path)}`,
        ),
        ...releases.map((release) => `the release ${namespace}/${release}`),
        ...Object.keys(secrets).map((secret) => `Secret ${namespace}/${secret}`),
      ].map((value): Use => ({ path: ["charts", name], value, as: `used by charts.${name}` }));
    }),
    ...sortedEntries(manifests).flatMap(([name, manifest]) => {
      const { namespace = "default" } = manifest;
      return [
        `the release ${namespace}/${manifestRelease(name)}`,
        ...objectsOf(manifest).map((object) => identityOf(object, namespace)),
      ].map((value): Use => ({ path: ["manifests", name], value, as: `used by manifests.${name}` }));
    }),
  ];
  return concealed(duplicateProblems(uses));
}

function levelProblems(charts: NonNullable<ApplicationSettings["charts"]>): Problem[] {
  const first = new Map<string, [string, PodSecurityLevel]>();
  return sortedEntries(charts).flatMap(([name, { namespace = name, podSecurity }]) => {
    if (!podSecurity) return [];
    if (!first.has(namespace)) first.set(namespace, [name, podSecurity]);
    const [other, level] = first.get(namespace) ?? [];
    return problem(
      ["charts", name, "podSecurity"],
      level !== podSecurity && `charts.${other} makes the same namespace "${level}"; give both one level`,
    );
  });
}

export function applicationProblems(settings: ApplicationSettings): Problem[] {
  const { charts = {}, manifests = {} } = settings;
  return [
    ...eachEntry(["charts"], charts, chartProblems),
    ...eachEntry(["manifests"], manifests, manifestProblems),
    ...orderProblems(settings),
    ...collisionProblems(settings),
    ...levelProblems(charts),
  ];
}
