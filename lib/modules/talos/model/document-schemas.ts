/** The keys of each kind of config document in Talos 1.13, besides `apiVersion` and `kind`. */
import { BOND_CHOICES, ENCRYPTION_KEY, KUBESPAN } from "./main-schema";
import {
  between,
  count,
  duration,
  each,
  exactlyOneOf,
  flag,
  format,
  hostAndPort,
  ip,
  isRange,
  oneOf,
  pattern,
  range,
  text,
  textMap,
  webUrl,
  wireguardKey,
  type Fields,
} from "./schema";

const name = text;
const hardwareAddr = pattern("pairs of hexadecimal digits, with colons between them", /^[\da-f]{2}(:?[\da-f]{2})*$/i);
const specificRange = format(
  "an address with its prefix length, other than 0.0.0.0; for a default route, leave the destination out",
  (value) => isRange(value) && !/^(0\.0\.0\.0|::)\//.test(value),
);

const table = pattern(
  "main, or a routing table's number up to 252",
  /^(main|default|local|unspec|[1-9]\d?|1\d\d|2[0-4]\d|25[0-2])$/i,
);

const link: Fields = {
  name,
  ...each(flag, "up multicast"),
  mtu: count,
  addresses: [{ address: specificRange, routePriority: count }],
  routes: [{ destination: specificRange, gateway: ip, source: ip, metric: count, mtu: count, table }],
};

const dhcp = {
  name,
  routeMetric: count,
  ignoreHostname: flag,
  clientIdentifier: oneOf("none mac duid"),
  duidRaw: hardwareAddr,
};

const { mode: bondMode, ...bondChoices } = BOND_CHOICES;

const NETWORK: Readonly<Record<string, Fields>> = {
  LinkConfig: link,
  DummyLinkConfig: { ...link, hardwareAddr },
  VLANConfig: { ...link, vlanID: between(1, 4094), vlanMode: oneOf("802.1q 802.1ad"), parent: text },
  BridgeConfig: { ...link, hardwareAddr, links: [text], stp: { enabled: flag }, vlan: { filtering: flag } },
  VRFConfig: { ...link, hardwareAddr, links: [text], table },
  BondConfig: {
    ...link,
    ...bondChoices,
    ...each([ip], "arpIpTargets nsIp6Targets"),
    ...each(count, "miimon updelay downdelay arpInterval adActorSysPrio adUserPortKey resendIGMP minLinks lpInterval"),
    ...each(count, "packetsPerSlave numPeerNotif tlbLogicalLb allSlavesActive peerNotifDelay missedMax"),
    hardwareAddr,
    bondMode,
    links: [text],
    useCarrier: flag,
    adLACPActive: oneOf("on off"),
  },
  WireguardConfig: {
    ...link,
    privateKey: wireguardKey,
    listenPort: between(0, 65535),
    firewallMark: count,
    peers: [
      {
        ...each(wireguardKey, "publicKey presharedKey"),
        endpoint: hostAndPort,
        persistentKeepaliveInterval: duration,
        allowedIPs: [range],
      },
    ],
  },
  LinkAliasConfig: { name, selector: { match: text } },
  EthernetConfig: {
    name,
    features: { "*": flag },
    rings: {
      ...each(count, "rx tx rx-mini rx-jumbo rx-buf-len cqe-size tx-push-buf-len"),
      ...each(flag, "tx-push rx-push tcp-data-split"),
    },
    channels: each(count, "rx tx other combined"),
    wakeOnLan: [oneOf("phy unicast multicast broadcast magic magicsecure filter")],
  },
  DHCPv4Config: dhcp,
  DHCPv6Config: dhcp,
  Layer2VIPConfig: { name: ip, link: text },
  HCloudVIPConfig: { name: ip, link: text, apiToken: text },
  HostnameConfig: { auto: oneOf("stable off"), hostname: text },
  ResolverConfig: { nameservers: [{ address: ip }], searchDomains: { domains: [text], disableDefault: flag } },
  StaticHostConfig: { name: ip, hostnames: [text] },
  TimeSyncConfig: { enabled: flag, bootTimeout: duration, ntp: { servers: [text] }, ptp: { devices: [text] } },
  BlackholeRouteConfig: { name: range, metric: count },
  RoutingRuleConfig: {
    ...each(text, "action iifName oifName"),
    table,
    ...each(range, "src dst"),
    ...each(count, "fwMark fwMask"),
    name: pattern("the rule's priority", /^\d+$/),
  },
  TCPProbeConfig: { name, ...each(duration, "interval timeout"), failureThreshold: count, endpoint: text },
  KubeSpanConfig: KUBESPAN,
  KubeSpanEndpointsConfig: {
    extraAnnouncedEndpoints: [
      pattern("an IP address and a port, as in 192.0.2.1:51820", /^(\d+(\.\d+){3}|\[[\da-f:.]+\]):\d{1,5}$/i),
    ],
  },
  NetworkDefaultActionConfig: { ingress: oneOf("accept block") },
  NetworkRuleConfig: {
    name,
    portSelector: {
      ports: [pattern("a port, or a range such as 30000-32767", /^\d{1,5}(\s*-\s*\d{1,5})?$/)],
      protocol: oneOf("tcp udp icmp icmpv6"),
    },
    ingress: [each(range, "subnet except")],
  },
};

const volumeName = pattern("up to 34 letters, digits and hyphens", /^[A-Za-z0-9-]{1,34}$/);
const size = pattern("a size such as 10GiB", /^-?([\d.,]+\s*([kmgtpe]i?)?b?|\d+%)$/i);

const partition: Fields = {
  name: volumeName,
  provisioning: { diskSelector: { match: text }, grow: flag, minSize: size, maxSize: size },
  encryption: {
    ...each(count, "keySize blockSize"),
    provider: oneOf("luks2"),
    cipher: text,
    options: [text],
    keys: [
      {
        ...ENCRYPTION_KEY,
        tpm: { checkSecurebootStatusOnEnroll: flag, options: { pcrs: [between(0, 23)] } },
        lockToState: flag,
      },
    ],
  },
};

const STORAGE: Readonly<Record<string, Fields>> = {
  VolumeConfig: { ...partition, name: exactlyOneOf("STATE EPHEMERAL IMAGECACHE"), mount: { secure: flag } },
  UserVolumeConfig: {
    ...partition,
    volumeType: oneOf("directory disk partition"),
    filesystem: { type: oneOf("ext4 xfs"), projectQuotaSupport: flag },
    mount: each(flag, "disableAccessTime secure"),
  },
  RawVolumeConfig: partition,
  SwapVolumeConfig: partition,
  ExistingVolumeConfig: {
    name: pattern("letters, digits and hyphens", /^[A-Za-z0-9-]+$/),
    discovery: { volumeSelector: { match: text } },
    mount: each(flag, "readOnly disableAccessTime secure"),
  },
  ExternalVolumeConfig: {
    name: volumeName,
    filesystemType: oneOf("virtiofs"),
    mount: { ...each(flag, "readOnly disableAccessTime secure"), virtiofs: { tag: text } },
  },
  ZswapConfig: { maxPoolPercent: between(0, 100), shrinkerEnabled: flag },
};

const SYSTEM: Readonly<Record<string, Fields>> = {
  RegistryMirrorConfig: { name, endpoints: [{ url: webUrl, overridePath: flag }], skipFallback: flag },
  RegistryAuthConfig: each(text, "name username password auth identityToken"),
  RegistryTLSConfig: {
    name,
    clientIdentity: each(text, "cert key"),
    ca: pattern("a certificate in PEM", /-----BEGIN CERTIFICATE-----/),
    insecureSkipVerify: flag,
  },
  ImageVerificationConfig: {
    rules: [
      {
        ...each(flag, "skip deny"),
        image: text,
        keyless: each(text, "issuer subject subjectRegex"),
        publicKey: { certificate: text },
      },
    ],
  },
  TrustedRootsConfig: { name, certificates: text },
  ExtensionServiceConfig: { name, configFiles: [each(text, "content mountPath")], environment: [text] },
  PCIDriverRebindConfig: { name, targetDriver: text },
  EnvironmentConfig: { variables: textMap },
  EventSinkConfig: { endpoint: hostAndPort },
  KmsgLogConfig: { name, url: pattern("tcp://host:port or udp://host:port", /^(tcp|udp):\/\/[^\s/]+:\d+\/?$/) },
  OOMConfig: {
    ...each(text, "triggerExpression cgroupRankingExpression"),
    strictCgroupClassOrdering: flag,
    sampleInterval: duration,
  },
  WatchdogTimerConfig: { device: text, timeout: duration },
  SideroLinkConfig: {
    apiUrl: pattern("an https:// or grpc:// address with no path", /^(https|grpc):\/\/[^\s/?]+\/?(\?.*)?$/),
    uniqueToken: text,
  },
};

export const DOCUMENT_SCHEMAS: Readonly<Record<string, Fields>> = { ...NETWORK, ...STORAGE, ...SYSTEM };

/** The kinds and keys that Talos 1.12 does not have. */
export const SINCE_1_13 = [
  ...["BlackholeRouteConfig", "EnvironmentConfig", "ExternalVolumeConfig", "ImageVerificationConfig"],
  ...["KubeSpanConfig", "RoutingRuleConfig", "TCPProbeConfig", "VRFConfig"],
  ...["VolumeConfig.mount", "UserVolumeConfig.mount"],
  ...["ExistingVolumeConfig.mount.disableAccessTime", "ExistingVolumeConfig.mount.secure"],
  "cluster.network.cni.flannel.kubeNetworkPoliciesEnabled",
];
