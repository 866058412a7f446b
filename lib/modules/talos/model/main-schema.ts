/** The keys of the machine config's main document in Talos 1.13, including the deprecated ones that it still reads. */
import { mapValues } from "../../../core/collections";
import {
  addressFilter,
  anything,
  between,
  byteSize,
  count,
  duration,
  each,
  exactlyOneOf,
  flag,
  format,
  freeForm,
  hostAndPort,
  ip,
  ipOrRange,
  oneOf,
  orEmpty,
  pattern,
  range,
  text,
  textMap,
  webUrl,
  wireguardKey,
  type Fields,
  type Scalar,
} from "./schema";

/** The choices of a bond, which are the same in both of Talos's spellings. */
export const BOND_CHOICES = {
  mode: oneOf("balance-rr active-backup balance-xor broadcast 802.3ad balance-tlb balance-alb"),
  xmitHashPolicy: oneOf("layer2 layer3+4 layer2+3 encap2+3 encap3+4"),
  lacpRate: oneOf("slow fast"),
  arpValidate: oneOf("none active backup all filter filter-active filter-backup"),
  arpAllTargets: oneOf("any all"),
  primaryReselect: oneOf("always better failure"),
  failOverMac: oneOf("none active follow"),
  adSelect: oneOf("stable bandwidth count"),
};

export const KUBESPAN: Fields = {
  ...each(flag, "enabled advertiseKubernetesNetworks allowDownPeerBypass harvestExtraEndpoints"),
  mtu: between(1280, 2 ** 32 - 1),
  filters: { endpoints: [addressFilter], excludeAdvertisedNetworks: [range] },
};

export const ENCRYPTION_KEY: Fields = {
  slot: count,
  static: { passphrase: text },
  nodeID: {},
  kms: { endpoint: text },
  tpm: { checkSecurebootStatusOnEnroll: flag },
};

const selector = { ...each(text, "busPath hardwareAddr permanentAddr pciID driver"), physical: flag };

const addressing = {
  addresses: [ipOrRange],
  cidr: ipOrRange,
  routes: [{ network: range, gateway: ip, source: ip, metric: count, mtu: count }],
  mtu: count,
  dhcp: flag,
  dhcpOptions: { routeMetric: count, ipv4: flag, ipv6: flag, duidv6: text },
  vip: { ip, equinixMetal: { apiToken: text }, hcloud: { apiToken: text } },
} satisfies Fields;

const device: Fields = {
  ...addressing,
  ...each(flag, "ignore dummy"),
  interface: text,
  deviceSelector: selector,
  vlans: [{ ...addressing, vlanId: between(0, 65535) }],
  bond: {
    ...mapValues(BOND_CHOICES, orEmpty),
    ...each([text], "interfaces arpIPTarget"),
    ...each(text, "adActorSystem primary"),
    ...each(count, "miimon updelay downdelay arpInterval resendIgmp minLinks lpInterval packetsPerSlave numPeerNotif"),
    ...each(count, "tlbDynamicLb allSlavesActive adActorSysPrio adUserPortKey peerNotifyDelay"),
    deviceSelectors: [selector],
    useCarrier: flag,
  },
  bridge: { interfaces: [text], stp: { enabled: flag }, vlan: { vlanFiltering: flag } },
  bridgePort: { master: text },
  wireguard: {
    ...each(count, "listenPort firewallMark"),
    privateKey: wireguardKey,
    peers: [
      { publicKey: wireguardKey, endpoint: hostAndPort, persistentKeepaliveInterval: duration, allowedIPs: [range] },
    ],
  },
};

const keyPair = each(text, "crt key");
const idMappings: Fields = each([each(count, "containerID hostID size")], "uidMappings gidMappings");
const encryption: Fields = {
  ...each(text, "provider cipher"),
  ...each(count, "keySize blockSize"),
  keys: [ENCRYPTION_KEY],
  options: [text],
};

const textOrList: Scalar = (value) => [value].flat().map(text).find(Boolean) && "a value or a list of values";

function machine(extraArgs: Fields, roles: string): Fields {
  return {
    ...each(text, "type token"),
    ...each(textMap, "env sysctls sysfs nodeLabels nodeAnnotations nodeTaints"),
    ca: keyPair,
    acceptedCAs: [{ crt: text }],
    certSANs: [text],
    controlPlane: each({ disabled: flag }, "controllerManager scheduler"),
    kubelet: {
      ...each(freeForm, "extraConfig credentialProviderConfig"),
      ...each(flag, "defaultRuntimeSeccompProfileEnabled registerWithFQDN skipNodeRegistration"),
      disableManifestsDirectory: flag,
      image: text,
      clusterDNS: [text],
      extraArgs,
      extraMounts: [{ ...each(text, "destination type source"), ...idMappings, options: [text] }],
      nodeIP: { validSubnets: [addressFilter] },
    },
    pods: [freeForm],
    network: {
      ...each([text], "nameservers searchDomains"),
      hostname: text,
      interfaces: [device],
      extraHostEntries: [{ ip: text, aliases: [text] }],
      kubespan: KUBESPAN,
      disableSearchDomain: flag,
    },
    disks: [{ device: text, partitions: [{ size: byteSize, mountpoint: text }] }],
    install: {
      ...each(text, "disk image"),
      ...each(flag, "bootloader wipe legacyBIOSSupport grubUseUKICmdline"),
      diskSelector: each(text, "size name model serial modalias uuid wwid type busPath"),
      extraKernelArgs: [text],
      extensions: [{ image: text }],
    },
    files: [{ ...each(text, "content path op"), permissions: count }],
    time: { disabled: flag, servers: [text], bootTimeout: duration },
    registries: {
      mirrors: { "*": { endpoints: [text], ...each(flag, "overridePath skipFallback") } },
      config: {
        "*": {
          tls: { clientIdentity: keyPair, ca: pattern("base64", /^[A-Za-z0-9+/=\s]*$/), insecureSkipVerify: flag },
          auth: each(text, "username password auth identityToken"),
        },
      },
    },
    systemDiskEncryption: each(encryption, "state ephemeral"),
    features: {
      ...each(flag, "rbac stableHostname apidCheckExtKeyUsage diskQuotaSupport"),
      kubernetesTalosAPIAccess: {
        enabled: flag,
        allowedRoles: [exactlyOneOf(roles)],
        allowedKubernetesNamespaces: [text],
      },
      kubePrism: { enabled: flag, port: count },
      hostDNS: each(flag, "enabled forwardKubeDNSToHost resolveMemberNames"),
      imageCache: { localEnabled: flag },
      nodeAddressSortAlgorithm: orEmpty(oneOf("v1 v2")),
    },
    udev: { rules: [text] },
    logging: {
      destinations: [
        {
          endpoint: pattern("a tcp:// or udp:// address", /^(tcp|udp):\/\/[^\s/]\S*$/i),
          format: exactlyOneOf("json_lines"),
          extraTags: textMap,
        },
      ],
    },
    kernel: { modules: [{ name: text, parameters: [text] }] },
    seccompProfiles: [{ name: text, value: freeForm }],
    baseRuntimeSpecOverrides: freeForm,
  };
}

function cluster(extraArgs: Fields): Fields {
  const staticPod: Fields = {
    image: text,
    extraArgs,
    extraVolumes: [{ ...each(text, "hostPath mountPath"), readonly: flag }],
    env: textMap,
    resources: each(each(anything, "cpu memory"), "requests limits"),
  };
  return {
    ...each(text, "id secret clusterName token aescbcEncryptionSecret secretboxEncryptionSecret"),
    ...each(keyPair, "ca aggregatorCA"),
    ...each(flag, "allowSchedulingOnMasters allowSchedulingOnControlPlanes"),
    acceptedCAs: [{ crt: text }],
    serviceAccount: { key: text },
    controlPlane: { endpoint: text, localAPIServerPort: count },
    network: {
      ...each([text], "podSubnets serviceSubnets"),
      dnsDomain: pattern("a DNS name", /^\w[\w-]{0,62}(\.\w[\w-]{0,62})*\.?$/),
      cni: {
        name: orEmpty(exactlyOneOf("flannel custom none")),
        urls: [webUrl],
        flannel: { extraArgs: [text], kubeNetworkPoliciesEnabled: flag },
      },
    },
    apiServer: {
      ...staticPod,
      certSANs: [text],
      disablePodSecurityPolicy: flag,
      admissionControl: [{ name: text, configuration: freeForm }],
      auditPolicy: freeForm,
      authorizationConfig: [{ type: exactlyOneOf("Node RBAC Webhook"), name: text, webhook: freeForm }],
    },
    controllerManager: staticPod,
    scheduler: { ...staticPod, config: freeForm },
    proxy: { disabled: flag, image: text, mode: text, extraArgs },
    discovery: {
      enabled: flag,
      registries: {
        kubernetes: { disabled: flag },
        service: {
          disabled: flag,
          endpoint: format("an address with no path", (url) => /^\w+:\/\/[^\s/]+\/?$/.test(url)),
        },
      },
    },
    etcd: {
      ...each([addressFilter], "advertisedSubnets listenSubnets"),
      image: text,
      ca: keyPair,
      extraArgs,
      subnet: addressFilter,
    },
    coreDNS: { disabled: flag, image: text },
    externalCloudProvider: { enabled: flag, manifests: [webUrl] },
    extraManifests: [text],
    extraManifestHeaders: textMap,
    inlineManifests: [each(text, "name contents")],
    adminKubeconfig: { certLifetime: duration },
  };
}

export function mainSchema(minor: string): Fields {
  const isOld = minor === "1.12";
  const extraArgs = isOld ? textMap : { "*": textOrList };
  const roles = `os:admin os:operator os:reader os:etcd:backup os:impersonator${isOld ? "" : " os:image:verifier os:meta:writer"}`;
  return {
    version: text,
    ...each(flag, "debug persist"),
    machine: machine(extraArgs, roles),
    cluster: cluster(extraArgs),
  };
}
