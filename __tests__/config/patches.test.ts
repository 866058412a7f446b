/** What synth says of a user's patch, once it is merged into each machine's config. e2e/check.test.ts asks Talos too. */
import { App, TerraformStack } from "cdktf";
import { TalosConfigs } from "../../lib";
import { BURST, POOL } from "../support/hybrid";
import { METAL, PROXMOX, withNode } from "../support/on-premises";
import { ACCEPTED, REFUSED_BY_TALOS, REFUSED_FOR_THE_NODE } from "../support/patches";
import { AWS, errors, warnings } from "../support/variables";

test.each([...REFUSED_BY_TALOS, ...REFUSED_FOR_THE_NODE])("refused: %s", (message, variables) => {
  expect(errors(variables)).toEqual([expect.stringContaining(message)]);
});

test.each(ACCEPTED)("accepted in silence: %s", (_, variables) => {
  expect(errors(variables)).toEqual([]);
  expect(warnings(variables)).toEqual([]);
});

const all = (base: object, ...config_patches: unknown[]) => ({ ...base, config_patches });
const volume = (match: string) =>
  `apiVersion: v1alpha1\nkind: UserVolumeConfig\nname: extra\nprovisioning: {diskSelector: {match: '${match}'}, minSize: 9GB}`;
const ROTATE = "machine: {kubelet: {extraArgs: {rotate-server-certificates: true}}}";

test.each<[RegExp, object]>([
  [/machine\.install\.image.*talos_version, talos_extensions/, all(PROXMOX, "machine: {install: {image: old:v1.9.4}}")],
  [/may ignore machine\.install\.extraKernelArgs.*kernel_args/, all(AWS, "machine: {install: {extraKernelArgs: [a]}}")],
  [/cluster\.network\.cni\.name.*cni = "cilium"/, all(AWS, "cluster: {network: {cni: {name: flannel}}}")],
  [
    /cluster\.network\.cni\.name.*cni = "flannel"/,
    all({ ...AWS, cni: "flannel" }, "cluster: {network: {cni: {name: none}}}"),
  ],
  [/cluster\.proxy\.disabled.*cni = "cilium"/, all(AWS, "cluster: {proxy: {disabled: false}}")],
  [
    /externalCloudProvider\.enabled.*lack of a cloud controller/,
    all(PROXMOX, "cluster: {externalCloudProvider: {enabled: true}}"),
  ],
  [/registerWithFQDN.*cloud controller/, all(AWS, "machine: {kubelet: {registerWithFQDN: false}}")],
  [
    /tried only after.*dns_servers/,
    all(PROXMOX, "apiVersion: v1alpha1\nkind: ResolverConfig\nnameservers: [{address: 9.9.9.9}]"),
  ],
  [
    /replaces ResolverConfig, .*dns_servers/,
    all(PROXMOX, "apiVersion: v1alpha1\nkind: ResolverConfig\n$patch: delete"),
  ],
  [
    /interfaces applies beside.*address, gateway/,
    all(METAL, "machine: {network: {interfaces: [{interface: eth0, dhcp: true}]}}"),
  ],
  [/on wn-01: UserVolumeConfig extra may claim.*worker_volume_size/, all(PROXMOX, volume("!system_disk"))],
  [/until something approves it/, all(AWS, ROTATE)],
  [/no feature gate NoSuchGate/, all(AWS, "machine: {kubelet: {extraConfig: {featureGates: {NoSuchGate: true}}}}")],
  [
    /opens TCP 50000/,
    { ...AWS, worker_patches: ["apiVersion: v1alpha1\nkind: NetworkDefaultActionConfig\ningress: block"] },
  ],
  [/a worker ignores cluster\.apiServer/, { ...AWS, worker_patches: ["cluster: {apiServer: {extraArgs: {v: 2}}}"] }],
  [
    /needs environment or configFiles.*secret patch/,
    all(AWS, "apiVersion: v1alpha1\nkind: ExtensionServiceConfig\nname: a"),
  ],
  [
    /on pool a: .*nodeLabels\.team.*the pool's labels/,
    {
      ...AWS,
      worker_count: 1,
      worker_pools: { a: { ...POOL, labels: { team: "x" } } },
      worker_patches: ["machine: {nodeLabels: {team: z}}"],
    },
  ],
])("a warning says %s", (message, variables) => {
  expect(errors(variables)).toEqual([]);
  expect(warnings(variables)).toEqual([expect.stringMatching(message)]);
});

test.each([
  ["a volume on the system disk", all(PROXMOX, volume("system_disk"))],
  ["a volume on a named disk", all(PROXMOX, volume('disk.serial == "A"'))],
  ["a volume where there is no data disk", all({ ...PROXMOX, worker_volume_size: 0 }, volume("!system_disk"))],
  [
    "rotation with an approver",
    all(AWS, ROTATE, "cluster: {extraManifests: ['https://a.corp/kubelet-serving-cert-approver.yaml']}"),
  ],
  [
    "a CNI of the user's own",
    all({ ...AWS, cni: "none" }, "cluster: {network: {cni: {name: custom, urls: ['https://a.corp/a']}}}"),
  ],
])("there is no warning of %s", (_, variables) => expect(warnings(variables)).toEqual([]));

test("a fault is reported at the patch that causes it, and not if a later patch mends it", () => {
  const incomplete = "apiVersion: v1alpha1\nkind: WatchdogTimerConfig\ntimeout: 1m";
  const device = "apiVersion: v1alpha1\nkind: WatchdogTimerConfig\ndevice: /dev/watchdog0";
  const harmless = "machine: {sysctls: {a: b}}";
  expect(errors(all(AWS, harmless, incomplete, harmless))).toEqual([
    "config_patches[1]: WatchdogTimerConfig needs device",
  ]);
  expect(errors(all(AWS, incomplete, device))).toEqual([]);
  expect(errors({ ...all(AWS, incomplete), control_plane_patches: [device] })).toEqual([
    "config_patches[0]: on wn-01 and 4 more: WatchdogTimerConfig needs device",
  ]);
});

test("the patches of a node and of a pool are validated too, and reported where they are", () => {
  const patches = ["cluster: {etcd: {extraArgs: {snapshot-count: 5}}}"];
  expect(errors(withNode(PROXMOX, "cp-01", { patches }))).toEqual([]);
  expect(errors(withNode(PROXMOX, "wn-01", { patches }))).toEqual([
    expect.stringMatching(/^nodes\.wn-01\.patches\[0]: Talos refuses/),
  ]);
  expect(errors({ ...PROXMOX, ...BURST, worker_pools: { a: { ...POOL, patches } } })).toEqual([
    expect.stringMatching(/^worker_pools\.a\.patches\[0]: Talos refuses/),
  ]);
  expect(errors(withNode(METAL, "wn-01", { patches: ["machine: {install: {disk: /dev/sdb}}"] }))).toEqual([
    expect.stringContaining("install_disk"),
  ]);
});

test("a flag is validated against the version of Kubernetes that the component runs", () => {
  const withFlag = (kubernetes_version: string, image?: string) =>
    errors({
      ...AWS,
      kubernetes_version,
      control_plane_patches: [{ cluster: { apiServer: { image, extraArgs: { "cloud-provider": "external" } } } }],
    });
  expect(withFlag("1.32.3")).toEqual([]);
  expect(withFlag("1.34.1")).toEqual([expect.stringContaining("kube-apiserver 1.34 has no flag cloud-provider")]);
  expect(withFlag("1.34.1", "registry.k8s.io/kube-apiserver:v1.32.3")).toEqual([]);
});

test("no message quotes a patch's value", () => {
  const lines = errors(
    all(AWS, "machine: {time: {bootTimeout: hunter2}, install: {wipe: hunter2}, nodeLabels: {a: 'hunter2!'}}"),
  );
  expect(lines).toHaveLength(2);
  expect(lines.join()).not.toContain("hunter2");
});

test("a node with an invalid address gets that error alone", () => {
  expect(errors(all(withNode(PROXMOX, "wn-01", { address: "nowhere" }), "machine: {sysctls: {a: b}}"))).toEqual([
    expect.stringMatching(/^nodes\.wn-01\.address/),
  ]);
});

test("the construct refuses a patch to what other resources depend on", () => {
  const props = {
    clusterName: "a",
    platform: "aws",
    talosVersion: "1.12.11",
    kubernetesVersion: "1.34.1",
    endpointHost: "a.corp",
  } as const;
  const build = (patch: string) => () =>
    new TalosConfigs(new TerraformStack(new App(), "s"), "c", {
      ...props,
      nodes: { a: { role: "control-plane" } },
      patches: [patch],
    });
  expect(build("cluster: {network: {podSubnets: [10.1.0.0/16]}}")).toThrow("remove cluster.network.podSubnets");
  expect(build("cluster: {clusterName: b}")).toThrow("remove cluster.clusterName");
  expect(build("cluster: {clusterName: a}")).not.toThrow();
});

test("a secret in a node's or a pool's patch is refused unseen, with the way to pass it", () => {
  const patches = ["cluster: {secret: hunter2}"];
  for (const variables of [
    withNode(PROXMOX, "wn-01", { patches }),
    { ...AWS, worker_count: 0, worker_pools: { a: { ...POOL, patches } } },
  ]) {
    expect(errors(variables)).toEqual([expect.stringContaining("TF_VAR_secret_config_patches")]);
    expect(errors(variables).join()).not.toContain("hunter2");
  }
});

test("a flag that is a list needs Talos 1.13.6, and a program other than the talos provider", () => {
  const control_plane_patches = ["cluster: {apiServer: {extraArgs: {api-audiences: [a, b]}}}"];
  const on = (talos_version: string, talos_management: string) =>
    errors({ ...AWS, talos_version, talos_management, control_plane_patches });
  expect(on("v1.13.5", "manual")).toEqual([expect.stringContaining("Talos before 1.13.6 cannot read a list")]);
  expect(on("v1.13.10", "terraform")).toEqual([expect.stringContaining("the talos provider cannot read a list")]);
  expect(on("v1.13.10", "manual")).toEqual([]);
});
