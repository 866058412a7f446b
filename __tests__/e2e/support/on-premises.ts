import { parse } from "yaml";
import { checkPlanIsEmpty, configDocuments, must, Rig, shippedVariables, unprotectAndDestroy } from "../rig";
import { checkNodeConfigs, checkProxmoxIsEmpty } from "../rig/on-premises";

export const CONFIG = "talos_machine_configuration_apply.cluster_config";
export const INSTALL = "talos_machine_configuration_apply.cluster_install";

/** The nodes of both shipped environments. */
export const NODES = ["cp-01", "cp-02", "cp-03", "wn-01", "wn-02", "wn-03"];
export const addressOf = (name: string) => `192.168.30.${31 + NODES.indexOf(name)}`;
export const VIP = "192.168.30.30";

/** A machine config, asked about by kind of document. */
export function readConfig(config: string) {
  const documents = configDocuments(config);
  const { machine, cluster } = documents.find((document) => document.version === "v1alpha1")!;
  return { machine, cluster, all: (kind: string) => documents.filter((document) => document.kind === kind) };
}

/** Starts a rig and deploys with the real CLI before a file's tests. */
export function deployed(name: string, variables: string, deploy = (rig: Rig): Promise<unknown> => rig.deploy()) {
  let rig: Rig;
  beforeAll(async () => {
    rig = await Rig.start({ name, variables });
    await deploy(rig);
  });
  afterAll(() => rig?.stop());
  return () => rig;
}

/** What a shipped environment must do on either platform. `more` runs while the cluster stands. */
export function deploysOnPremises(
  name: string,
  installer: string,
  more: (rig: () => Rig, configOf: (node: string) => ReturnType<typeof readConfig>) => void,
) {
  const rig = deployed(name, shippedVariables(name));
  let configs: Record<string, string>;

  test("every node's config passes talosctl validate --strict", async () => {
    configs = await checkNodeConfigs(rig());
    expect(Object.keys(configs)).toEqual(NODES);
    expect(rig().talos.mode).toBe(name === "metal" ? "metal" : "cloud");
  });

  test("the order is machine, config, one bootstrap, kubeconfig, and no node is rebooted", () => {
    const { calls } = rig().talos;
    const each = (call: string) => NODES.map(() => call);
    expect(calls.map(({ call }) => call)).toEqual([
      ...(name === "proxmox" ? each("start") : []),
      ...[...each("apply"), "bootstrap", "kubeconfig"],
      // The resource for later changes begins by sending the config that the node already runs.
      ...each("apply"),
    ]);
    for (const node of NODES) {
      const sent = calls.filter((call) => call.call === "apply" && call.node === addressOf(node));
      expect(sent).toMatchObject(Array(2).fill({ mode: "auto", rebooted: false, config: configs[node] }));
    }
    expect(calls.find(({ call }) => call === "bootstrap")?.node).toBe(addressOf("cp-01"));
  });

  test.each(NODES)("%s has its host name, DNS, installer, and the VIP if it is a control plane", (node) => {
    const { machine, cluster, all } = readConfig(configs[node]!);
    const controlPlane = node.startsWith("cp");
    expect(machine.type).toBe(controlPlane ? "controlplane" : "worker");
    expect(all("HostnameConfig")).toMatchObject([{ hostname: node, auto: "off" }]);
    expect(all("ResolverConfig")).toMatchObject([{ nameservers: [{ address: "192.168.30.1" }] }]);
    expect(all("Layer2VIPConfig")).toMatchObject(
      controlPlane ? [{ name: VIP, link: name === "metal" ? "bond0" : "net0" }] : [],
    );
    expect(machine.install.image).toBe(installer);
    expect(machine.kubelet.nodeIP.validSubnets).toEqual(["192.168.30.0/24"]);
    expect(cluster.etcd?.advertisedSubnets).toEqual(controlPlane ? ["192.168.30.0/24"] : undefined);
    expect(cluster.controlPlane.endpoint).toBe(`https://${VIP}:6443`);
    expect(cluster.allowSchedulingOnControlPlanes).toBeUndefined();
  });

  test("the VIP is the Kubernetes endpoint and never a Talos endpoint, and Cilium is installed", async () => {
    const outputs = await rig().outputs();
    expect(outputs.kubernetes_api_endpoint).toBe(`https://${VIP}:6443`);
    expect(parse(outputs.talosconfig).contexts[`demo-${name}`].endpoints).toEqual(NODES.slice(0, 3).map(addressOf));
    expect(rig().talos.calls.filter(({ node, endpoint }) => endpoint !== node || node === VIP)).toEqual([]);
    expect(parse(outputs.kubeconfig)["current-context"]).toBe(`admin@demo-${name}`);
    expect(parse(outputs.machine_secrets).cluster.id).toBe(readConfig(configs["cp-01"]!).cluster.id);
    expect((await must(rig().helm(["list", "--all-namespaces", "--short"]))).stdout.trim()).toBe("cilium");
  });

  more(rig, (node) => readConfig(configs[node]!));

  test("a second plan is empty", () => checkPlanIsEmpty(rig()));

  test("destroy completes with protection off, and resets no node", async () => {
    const before = rig().talos.calls.length;
    await unprotectAndDestroy(rig());
    expect((await must(rig().terraform(["state", "list"]))).stdout).toBe("");
    expect(rig().talos.calls).toHaveLength(before);
    if (name === "proxmox") await checkProxmoxIsEmpty(rig());
  });
}
