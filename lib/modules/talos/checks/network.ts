/** Validates the network settings, which Talos accepts in `machine.network` and in documents of their own. */
import { documentsIn, get, has, listAt, mapAt, nameOf, type Config } from "../model/config";
import { isOn } from "../model/schema";
import { KUBERNETES_API_PORT } from "../../../core/kubernetes";
import { TALOS_API_PORT, TRUSTD_PORT } from "../ports";
import { firstRepeated, refuse, warn, type ConfigCheck, type Finding } from "./finding";

const DEVICES = "machine.network.interfaces";

function bondFaults(bond: unknown): (string | false)[] {
  const [mode, monitor] = [String(get(bond, "mode")).toLowerCase(), Number(get(bond, "miimon") ?? 0)];
  const delays = ["updelay", "downdelay"].map((key) => Number(get(bond, key) ?? 0));
  return [
    has(bond, "interfaces") &&
      has(bond, "deviceSelectors") &&
      "a bond with both interfaces and deviceSelectors; keep one",
    delays.some((delay) => delay > 0 && delay % monitor !== 0) && "a bond whose delays are not multiples of miimon",
    has(bond, "lacpRate") && mode !== "802.3ad" && "a bond with lacpRate, which needs the mode 802.3ad",
    (has(bond, "arpIPTarget") || has(bond, "adActorSystem")) && "a bond setting that only a BondConfig supports",
  ];
}

const devices: ConfigCheck = (config, { role }) => {
  const all = listAt(config, DEVICES).filter((device) => !isOn(get(device, "ignore")));
  const ports = all.flatMap((device) => [...listAt(device, "bond.interfaces"), ...listAt(device, "bridge.interfaces")]);
  const faults = all.flatMap((device) => {
    const links = [device, ...listAt(device, "vlans")];
    const isAddressed = isOn(get(device, "dhcp")) || ["cidr", "addresses", "vip"].some((key) => has(device, key));
    const isSelected = Object.keys(mapAt(device, "deviceSelector")).length > 0;
    return [
      has(device, "interface") === isSelected && "an entry that needs either interface or deviceSelector",
      has(device, "bond") && has(device, "bridge") && "an entry with both bond and bridge; keep one",
      isAddressed && ports.includes(get(device, "interface")) && "addresses on a port of a bond or bridge; move them",
      links.some((link) => has(link, "cidr") && has(link, "addresses")) && "both cidr and addresses; keep addresses",
      role === "worker" &&
        links.some((link) => has(link, "vip")) &&
        "a vip on a worker; move it to control_plane_patches",
      has(device, "vip") && !has(device, "vip.ip") && "a vip with no ip",
      listAt(device, "routes").some((route) => !has(route, "network") && !has(route, "gateway")) &&
        "a route with neither network nor gateway",
      ...(has(device, "bond") ? bondFaults(get(device, "bond")) : []),
    ];
  });
  return faults.flatMap((fault) => refuse(fault, `${DEVICES} has ${fault}`));
};

const LINK_KINDS = ["Link", "Bond", "Bridge", "DummyLink", "VLAN", "VRF", "Wireguard"].map((kind) => `${kind}Config`);

/** The kinds that Talos refuses to see twice under one name. */
const RIVALS = [LINK_KINDS, ["Layer2VIPConfig", "HCloudVIPConfig"], ["UserVolumeConfig", "ExistingVolumeConfig"]];

function rivalFindings(config: Config): Finding[] {
  return RIVALS.flatMap((kinds) => {
    const documents = documentsIn(config, ...kinds);
    const name = firstRepeated(documents.map(([, document]) => document.name));
    const ids = documents.filter(([, document]) => document.name === name).map(([id]) => nameOf([id]));
    return refuse(name, `Talos refuses ${ids.join(" beside ")}; rename or remove one of them`);
  });
}

function portRanges(rule: unknown): [number, number][] {
  return listAt(rule, "portSelector.ports").map((ports) => {
    const [first = 0, last = first] = String(ports).split("-").map(Number);
    return [first, last];
  });
}

const firewall: ConfigCheck = (config, { role }) => {
  const rules = documentsIn(config, "NetworkRuleConfig");
  const isBroken = (rule: unknown): boolean =>
    portRanges(rule)
      .sort(([a], [b]) => a - b)
      .some(([first, last], index, all) => first > last || last > 65535 || first <= (all[index - 1]?.[1] ?? -1));
  const open = rules.flatMap(([, rule]) =>
    /^tcp$/i.test(String(get(rule, "portSelector.protocol"))) ? portRanges(rule) : [],
  );
  const closed = [TALOS_API_PORT, ...(role === "worker" ? [] : [TRUSTD_PORT, KUBERNETES_API_PORT])].filter(
    (port) => !open.some(([first, last]) => first <= port && port <= last),
  );
  return [
    ...rules.flatMap(([id, rule]) => [
      ...refuse(
        isBroken(rule),
        `${nameOf([id])} has ports that overlap, or a range that is out of order; correct them`,
      ),
      ...refuse(
        listAt(rule, "ingress").some((source) => !has(source, "subnet")),
        `${nameOf([id])} has an ingress entry with no subnet; add one`,
      ),
    ]),
    ...warn(
      /^block$/i.test(String(get(config, "NetworkDefaultActionConfig.ingress"))) && closed.length > 0,
      `the firewall blocks by default and no NetworkRuleConfig opens TCP ${closed.join(", ")}, which locks the cluster out; add a rule`,
    ),
  ];
};

export const networkFindings: ConfigCheck = (config, target) => [
  ...devices(config, target),
  ...rivalFindings(config),
  ...firewall(config, target),
  ...warn(
    target.role === "worker" && documentsIn(config, "Layer2VIPConfig").length > 0,
    "a Layer2VIPConfig needs etcd, which a worker lacks; move it to control_plane_patches",
  ),
  ...refuse(
    isOn(get(config, "machine.network.kubespan.enabled")) && !isOn(get(config, "cluster.discovery.enabled")),
    "remove cluster.discovery.enabled: KubeSpan needs it",
  ),
];
