/** Validates what a config passes on to the Kubernetes components and etcd. Talos does not, and they exit on a fault. */
import { isMap, words } from "../../../core/collections";
import { shownKey } from "../../../core/concealment";
import { kubeletLabelRule } from "../../../core/kubernetes";
import { minorOf } from "../../../core/versions";
import { versionInTag } from "../component-images";
import { get, mapAt, nameOf, type Config } from "../model/config";
import { didYouMean } from "../model/decode";
import { isOn } from "../model/schema";
import { refuse, warn, type ConfigCheck, type Finding } from "./finding";
import { ADMISSION_PLUGINS, FEATURE_GATES } from "./names/features";
import { ETCD_FLAGS, FLAGS, type Component } from "./names/flags";
import { KUBELET_SETTINGS } from "./names/kubelet";
import { isKnownRelease, namesIn, type Names } from "./names/releases";

/** The flags that Talos sets itself. It does not start a component whose config sets one of them. */
const KEPT_BY_TALOS: Readonly<Record<Component | "etcd", string>> = {
  kubelet: "bootstrap-kubeconfig kubeconfig container-runtime-endpoint config cert-dir",
  "kube-apiserver": `etcd-servers etcd-cafile etcd-certfile etcd-keyfile client-ca-file requestheader-client-ca-file
    proxy-client-cert-file proxy-client-key-file encryption-provider-config kubelet-client-certificate kubelet-client-key
    service-account-key-file service-account-signing-key-file tls-cert-file tls-private-key-file authorization-config`,
  "kube-controller-manager": `cluster-signing-cert-file cluster-signing-key-file authentication-kubeconfig
    authorization-kubeconfig root-ca-file service-account-private-key-file`,
  "kube-scheduler": "kubeconfig authentication-kubeconfig authorization-kubeconfig config",
  "kube-proxy": "kubeconfig",
  etcd: `name data-dir auto-tls peer-auto-tls listen-peer-urls listen-client-urls client-cert-auth cert-file key-file
    trusted-ca-file peer-client-cert-auth peer-cert-file peer-key-file peer-trusted-ca-file`,
};

const KUBELET_SETTINGS_OF_TALOS = words(`apiVersion kind authentication authorization cgroupRoot kubeletCgroups port
  protectKernelDefaults resolvConf rotateCertificates systemCgroups staticPodPath seccompDefault`);

const commaList = (value: unknown): string[] =>
  [value ?? []]
    .flat()
    .join(",")
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);

/** Returns advice for a name that this minor version of Kubernetes lacks, or undefined if it has the name. */
function adviceFor(name: string, table: Names, minor: string): string | undefined {
  const known = namesIn(table, minor);
  if (known.includes(name)) return undefined;
  if (namesIn(table).includes(name)) return "only other versions do, so remove it";
  return name.startsWith("-") ? "write it without the dashes" : (didYouMean(name, known) ?? "remove it");
}

function gateFindings(setting: string, gates: readonly string[], minor: string): Finding[] {
  return gates.flatMap((written) => {
    const gate = written.replace(/^kube:/, "");
    const advice = adviceFor(gate, FEATURE_GATES, minor);
    // A patch release can add a gate, so only one that an earlier version had is certain to stop the component.
    const wasRemoved = namesIn(FEATURE_GATES, minor, "or earlier").includes(gate);
    const message = `${setting}: Kubernetes ${minor} has no feature gate ${shownKey(gate)}, and exits on one; ${advice}`;
    return (wasRemoved ? refuse : warn)(advice, message);
  });
}

function keptFindings(component: keyof typeof KEPT_BY_TALOS, setting: string, config: Config): Finding[] {
  return Object.keys(mapAt(config, `${setting}.extraArgs`)).flatMap((flag) =>
    refuse(
      words(KEPT_BY_TALOS[component]).includes(flag),
      `remove ${setting}.extraArgs.${flag}: Talos sets this flag, and would not start ${component}`,
    ),
  );
}

function flagFindings(component: Component, setting: string, config: Config, kubernetesVersion: string): Finding[] {
  const minor = minorOf(versionInTag(get(config, `${setting}.image`)) ?? kubernetesVersion);
  const args = mapAt(config, `${setting}.extraArgs`);
  if (!isKnownRelease(minor)) return keptFindings(component, setting, config);
  const unknown = (what: string, names: readonly string[], table: Names): Finding[] =>
    names.flatMap((name) => {
      const advice = adviceFor(name, table, minor);
      return refuse(
        advice,
        `${setting}.extraArgs: ${component} ${minor} has no ${what} ${shownKey(name)}, and would exit; ${advice}`,
      );
    });
  // The components read an underscore in a flag's name as a hyphen.
  const flags = Object.keys(args).map((flag) => flag.replaceAll("_", "-"));
  const plugins = commaList([args["enable-admission-plugins"], args["disable-admission-plugins"]].flat());
  const gates = commaList(args["feature-gates"]).map((gate) => gate.replace(/\s*=.*/, ""));
  const configured = Object.keys(mapAt(config, `${setting}.extraConfig.featureGates`));
  return [
    ...keptFindings(component, setting, config),
    ...unknown("flag", flags, FLAGS[component]),
    ...unknown("admission plugin", plugins, ADMISSION_PLUGINS),
    ...gateFindings(setting, [...gates, ...configured], minor),
  ];
}

const KUBELET_TYPES: Readonly<Record<string, [wanted: string, accepts: (value: unknown) => boolean]>> = {
  boolean: ["true or false, without quotes", (value) => typeof value === "boolean"],
  number: ["a number, without quotes", (value) => typeof value === "number"],
  text: ["text, in quotes if it looks like a number", (value) => typeof value === "string"],
  list: ["a list", Array.isArray],
  map: ["a map", isMap],
};

/** Talos decodes `extraConfig` strictly, whatever the version of Kubernetes, and starts no kubelet if that fails. */
function kubeletFindings(config: Config): Finding[] {
  const known = Object.values(KUBELET_SETTINGS).flatMap(words);
  const labels = commaList(get(config, "machine.kubelet.extraArgs.node-labels")).map((label) =>
    label.replace(/=.*/, ""),
  );
  return [
    ...Object.entries(mapAt(config, "machine.kubelet.extraConfig")).flatMap(([key, value]) => {
      const name = nameOf(["machine", "kubelet", "extraConfig", key]);
      if (KUBELET_SETTINGS_OF_TALOS.includes(key)) return refuse(true, `remove ${name}: Talos sets it`);
      const type = Object.keys(KUBELET_SETTINGS).find((each) => words(KUBELET_SETTINGS[each] ?? "").includes(key));
      if (!type)
        return refuse(
          true,
          `the kubelet has no ${name}, and would not start; ${didYouMean(key, known) ?? "remove it"}`,
        );
      const [wanted, accepts] = KUBELET_TYPES[type] ?? [];
      return refuse(
        value !== null && accepts && !accepts(value),
        `${name}: write ${wanted}, or the kubelet would not start`,
      );
    }),
    ...refuse(
      labels.some(kubeletLabelRule),
      "machine.kubelet.extraArgs.node-labels has a label of Kubernetes' own, so the kubelet would exit; use a prefix of yours",
    ),
  ];
}

function etcdFindings(config: Config): Finding[] {
  const known = words(ETCD_FLAGS);
  // The flags are those of the etcd that Talos ships.
  const flags = get(config, "cluster.etcd.image") ? [] : Object.keys(mapAt(config, "cluster.etcd.extraArgs"));
  return [
    ...keptFindings("etcd", "cluster.etcd", config),
    ...flags.flatMap((flag) =>
      refuse(
        !known.includes(flag),
        `cluster.etcd.extraArgs: etcd has no flag ${shownKey(flag)}, and would exit; ${didYouMean(flag, known) ?? "remove it"}`,
      ),
    ),
  ];
}

/** The plugins that Talos always enables. The API server exits if a plugin is both enabled and disabled. */
const TALOS_PLUGINS = ["NodeRestriction"];

function pluginFindings(config: Config): Finding[] {
  const [enabled = [], disabled = []] = ["enable", "disable"].map((verb) =>
    commaList(get(config, `cluster.apiServer.extraArgs.${verb}-admission-plugins`)),
  );
  const both = disabled.find((plugin) => [...TALOS_PLUGINS, ...enabled].includes(plugin));
  return refuse(
    both,
    `the admission plugin ${both} is both enabled and disabled, so the API server would exit; leave it on`,
  );
}

export const componentFindings: ConfigCheck = (config, { role, kubernetesVersion }) => {
  const flagsOf = (component: Component, setting: string, offSwitch?: string): Finding[] =>
    offSwitch && isOn(get(config, offSwitch)) ? [] : flagFindings(component, setting, config, kubernetesVersion);
  const kubelet = [...flagsOf("kubelet", "machine.kubelet"), ...kubeletFindings(config)];
  if (role === "worker") return kubelet;
  return [
    ...kubelet,
    ...flagsOf("kube-apiserver", "cluster.apiServer"),
    ...flagsOf(
      "kube-controller-manager",
      "cluster.controllerManager",
      "machine.controlPlane.controllerManager.disabled",
    ),
    ...flagsOf("kube-scheduler", "cluster.scheduler", "machine.controlPlane.scheduler.disabled"),
    ...flagsOf("kube-proxy", "cluster.proxy", "cluster.proxy.disabled"),
    ...pluginFindings(config),
    ...etcdFindings(config),
  ];
};
