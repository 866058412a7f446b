/** Patches of the kinds that people write, by what is right for them. Unit tests ask synth, and e2e tests ask Talos. */
import { METAL, PROXMOX } from "./on-premises";
import { AWS } from "./variables";

type Case = [message: string, variables: Record<string, unknown>];

const on =
  (list: string) =>
  (patch: string, base: object = AWS) => ({ ...base, [list]: [patch] });
const [all, controlPlanes, workers] = ["config_patches", "control_plane_patches", "worker_patches"].map(on) as [
  ReturnType<typeof on>,
  ReturnType<typeof on>,
  ReturnType<typeof on>,
];

export const document = (kind: string, fields: string) => `{apiVersion: v1alpha1, kind: ${kind}, ${fields}}`;

const DELETE_LABEL =
  "machine: {nodeLabels: {node.kubernetes.io/exclude-from-external-load-balancers: {$patch: delete}}}";
const ENCRYPT = "{provider: luks2, keys: [{slot: 0, nodeID: {}}]}";

export const REFUSED_BY_TALOS: Case[] = [
  ["has no machine.sysctl; did you mean sysctls?", all("machine: {sysctl: {a: b}}")],
  ["has no machine.apiServer; remove it", all("machine: {apiServer: {}}")],
  ["has no UserVolumConfig; did you mean UserVolumeConfig?", all(document("UserVolumConfig", "name: a"))],
  ["did you mean KubeSpanEndpointsConfig?", all(document("KubeSpanEndpoints", "extraAnnouncedEndpoints: []"))],
  ["did you mean cert?", all(document("RegistryTLSConfig", "name: a.corp, clientIdentity: {crt: a}"))],
  ["machine.acceptedCAs: write a list", all("machine: {acceptedCAs: {crt: YQ==}}")],
  ["has no machine.files[1].<<", all("machine: {files: [&a {op: create, path: /var/a}, {<<: *a, path: /var/b}]}")],
  ["VRFConfig needs Talos 1.13", all(document("VRFConfig", "name: a, table: '7'"))],
  ["machine.install.wipe: write true or false", all('machine: {install: {wipe: "true"}}')],
  ["machine.certSANs: write a list", all("machine: {certSANs: a.corp}")],
  ["extraArgs.v: write one value", all("machine: {kubelet: {extraArgs: {v: ['1', '2']}}}")],
  ["machine.time.bootTimeout: write a duration", all("machine: {time: {bootTimeout: 2 minutes}}")],
  ["talhelper's spelling", controlPlanes("cluster: {apiServer: {resources: {$$patch: delete}}}")],
  ["has two documents", all("machine: {sysctls: {a: b}}\n---\ncluster: {coreDNS: {disabled: true}}")],
  ["that follows dns_servers", all("machine: {network: {nameservers: [9.9.9.9]}}", PROXMOX)],
  ["set searchDomains.domains in a ResolverConfig", all("machine: {network: {searchDomains: [corp]}}", METAL)],
  ["remove machine.features.stableHostname", all("machine: {features: {stableHostname: true}}")],
  [
    "remove machine.time.servers",
    all(`machine: {time: {servers: [a]}}\n---\n${document("TimeSyncConfig", "enabled: true")}`),
  ],
  [
    "remove machine.systemDiskEncryption.state",
    all(
      `machine: {systemDiskEncryption: {state: ${ENCRYPT}}}\n---\n${document("VolumeConfig", `name: STATE, encryption: ${ENCRYPT}`)}`,
    ),
  ],
  ["list them in kernel_args", all("machine: {install: {extraKernelArgs: [quiet]}}", METAL)],
  [
    "on wn-01 and 4 more: Talos refuses cluster.etcd on a worker",
    all("cluster: {etcd: {extraArgs: {snapshot-count: 5}}}"),
  ],
  ["kubernetesTalosAPIAccess on a worker", workers("machine: {features: {kubernetesTalosAPIAccess: {enabled: true}}}")],
  ["a vip on a worker", workers("machine: {network: {interfaces: [{interface: eth0, vip: {ip: 10.0.0.9}}]}}")],
  ["on wn-01 and 4 more: deletes machine.nodeLabels", all(DELETE_LABEL)],
  ["deletes cluster.apiServer.admissionControl", workers("cluster: {apiServer: {admissionControl: {$patch: delete}}}")],
  [
    "remove machine.kubelet.extraConfig.rotateCertificates",
    all("machine: {kubelet: {extraConfig: {rotateCertificates: true}}}"),
  ],
  ["write value:Effect", controlPlanes("machine: {nodeTaints: {a: b}}")],
  [
    "LinkConfig net0 beside BondConfig net0",
    all(document("BondConfig", "name: net0, links: [a], bondMode: broadcast"), PROXMOX),
  ],
  ["remove cluster.etcd.subnet", controlPlanes("cluster: {etcd: {subnet: 192.168.30.0/24}}", PROXMOX)],
  [
    "needs provisioning.minSize",
    all(document("UserVolumeConfig", "name: a, provisioning: {diskSelector: {match: system_disk}}")),
  ],
  ['needs auto: "off"', all(document("HostnameConfig", "hostname: a"))],
  ["cni.urls needs name: custom", controlPlanes("cluster: {network: {cni: {urls: ['https://a.corp/cni.yaml']}}}")],
];

/** Talos accepts these, and then the node, a component or the stack fails. */
export const REFUSED_FOR_THE_NODE: Case[] = [
  [
    "kube-apiserver 1.34 has no flag oidc-issuer, and would exit; did you mean oidc-issuer-url?",
    all("cluster: {apiServer: {extraArgs: {oidc-issuer: a}}}"),
  ],
  [
    "kubelet 1.34 has no flag rotate-server-certificate",
    all("machine: {kubelet: {extraArgs: {rotate-server-certificate: false}}}"),
  ],
  [
    "kube-scheduler 1.34 has no flag --v, and would exit; write it without the dashes",
    all("cluster: {scheduler: {extraArgs: {--v: 2}}}"),
  ],
  [
    "kube-controller-manager 1.34 has no flag address",
    all("cluster: {controllerManager: {extraArgs: {address: 0.0.0.0}}}"),
  ],
  ["etcd has no flag listen-metrics-url", controlPlanes("cluster: {etcd: {extraArgs: {listen-metrics-url: a}}}")],
  [
    "no admission plugin PodSecurityPolicy",
    all("cluster: {apiServer: {extraArgs: {enable-admission-plugins: PodSecurityPolicy}}}"),
  ],
  ["both enabled and disabled", all("cluster: {apiServer: {extraArgs: {disable-admission-plugins: NodeRestriction}}}")],
  ["no feature gate ServerSideApply", all("cluster: {apiServer: {extraArgs: {feature-gates: ServerSideApply=true}}}")],
  ["remove cluster.apiServer.extraArgs.etcd-servers", all("cluster: {apiServer: {extraArgs: {etcd-servers: a}}}")],
  ["did you mean maxPods?", all("machine: {kubelet: {extraConfig: {maxpods: 200}}}")],
  ["extraConfig.maxPods: write a number", all('machine: {kubelet: {extraConfig: {maxPods: "200"}}}')],
  ["a worker may not give itself this label", workers("machine: {nodeLabels: {node-role.kubernetes.io/worker: ''}}")],
  ["the kubelet would exit", all("machine: {kubelet: {extraArgs: {node-labels: node-role.kubernetes.io/a=b}}}")],
  ["a worker may not taint itself", workers("machine: {nodeTaints: {a: 'b:NoSchedule'}}")],
  ["creates a file outside /var", all("machine: {files: [{op: create, path: /etc/cri/conf.d/20-a.toml, content: a}]}")],
  [
    "remove machine.features.kubePrism.port: it follows Cilium's",
    all("machine: {features: {kubePrism: {port: 7446}}}"),
  ],
  [
    "remove cluster.network.podSubnets: it follows pod_cidr",
    all("cluster: {network: {podSubnets: [10.244.0.0/16, 'fd00::/56']}}"),
  ],
  ["remove cluster.controlPlane.endpoint", all("cluster: {controlPlane: {endpoint: 'https://a.corp:6443'}}")],
  ["use talos_extensions", all("machine: {install: {extensions: [{image: a}]}}")],
];

const exemptions = "{name: PodSecurity, configuration: {exemptions: {namespaces: [kube-system, storage]}}}";

export const ACCEPTED: Case[] = [
  [
    "what is ours already",
    all("cluster: {network: {cni: {name: none}, podSubnets: [10.244.0.0/16]}, proxy: {disabled: true}}"),
  ],
  ["flags for the control planes, on every node", all("cluster: {scheduler: {extraArgs: {bind-address: 0.0.0.0}}}")],
  ["a flag of a kube-proxy that does not run", all("cluster: {proxy: {extraArgs: {no-such-flag: a}}}")],
  [
    "YAML 1.1's booleans and octal",
    all("machine: {install: {wipe: no}, files: [{op: create, path: /var/a, permissions: 0o644}]}"),
  ],
  ["nameservers where no document of ours has any", all("machine: {network: {nameservers: [9.9.9.9]}}")],
  ["search domains in the new spelling", all(document("ResolverConfig", "searchDomains: {domains: [corp]}"), PROXMOX)],
  ["an MTU for our link", all(document("LinkConfig", "name: net0, mtu: 9000"), PROXMOX)],
  ["encryption for our data volume", workers(document("UserVolumeConfig", `name: data, encryption: ${ENCRYPT}`))],
  ["deleting the label that we delete too", controlPlanes(DELETE_LABEL, { ...AWS, worker_count: 0 })],
  ["deleting the admission settings", controlPlanes("cluster: {apiServer: {admissionControl: {$patch: delete}}}")],
  ["an exemption that Talos has too", controlPlanes(`cluster: {apiServer: {admissionControl: [${exemptions}]}}`)],
  [
    "any label and taint on a control plane",
    controlPlanes("machine: {nodeLabels: {node-role.kubernetes.io/a: ''}, nodeTaints: {a: PreferNoSchedule}}"),
  ],
  ["a zone on a worker", workers("machine: {nodeLabels: {topology.kubernetes.io/zone: rack-a}}", METAL)],
];
