/** The real talosctl against the emulated nodes, with no Terraform. */
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { must, run } from "./rig";
import { Kubernetes } from "./rig/kubernetes/kubernetes";
import { Program } from "./rig/process";
import { TalosCluster } from "./rig/talos/cluster";
import { canonicalSchematic } from "./rig/talos/factory";

const [CP1, CP2, CP3, WORKER, NEWER] = ["10.5.0.1", "10.5.0.2", "10.5.0.3", "10.5.0.4", "10.5.0.5"] as const;
const [BALANCER, UNLISTED] = ["api.example.test", "unlisted.example.test"];
const INSTALLER = "ghcr.io/siderolabs/installer";

const cwd = mkdtempSync(join(tmpdir(), "nodes-"));
const kubernetes = new Kubernetes(cwd);
const cluster = new TalosCluster("metal", kubernetes);
const read = (name: string) => readFileSync(join(cwd, name), "utf8");

const talosctl = (line: string, ...more: string[]) =>
  run("talosctl", [...line.split(" "), ...more], { cwd, env: { TALOSCONFIG: "talosconfig" } });
const output = async (line: string, ...more: string[]) => (await must(talosctl(line, ...more))).output;
const refusal = async (line: string, ...more: string[]) => {
  const result = await talosctl(line, ...more);
  expect(result.ok).toBe(false);
  return result.output;
};
const applyPatched = (node: string, patch: object, mode = "auto") =>
  talosctl(`apply-config -n ${node} -f controlplane.yaml --mode ${mode} --config-patch`, stringify(patch));
const kubectl = (line: string, kubeconfig = "kubeconfig") =>
  run("kubectl", ["--kubeconfig", kubeconfig, ...line.split(" ")], { cwd });
const members = async (node: string) => {
  const rows = (await must(talosctl(`-e ${node} -n ${node} etcd members`))).stdout.trim().split("\n").slice(1);
  return Object.fromEntries(rows.map((row) => [/\/\/(.*?):2380/.exec(row)![1], row.split(/\s+/)[1]]));
};

beforeAll(async () => {
  await output(
    `gen config nodes https://${BALANCER}:6443 --additional-sans ${BALANCER} --kubernetes-version 1.34.1`,
    ...["--install-image", `${INSTALLER}:v1.12.11`, "--with-docs=false", "--with-examples=false"],
  );
  await output(`config endpoint ${BALANCER}`);
  const machine = (address: string, version = "v1.12.6") => ({ id: address, address, version, mode: "metal" as const });
  await cluster.power([...[CP1, CP2, CP3, WORKER].map((address) => machine(address)), machine(NEWER, "v1.13.0")]);
  const listener = (host: string, port: number) => ({
    host,
    port,
    targets: [CP1, CP2, CP3].map((id) => ({ id, port })),
  });
  await cluster.forward([listener(BALANCER, 50000), listener(BALANCER, 6443), listener(UNLISTED, 50000)]);
});
afterAll(() => cluster.stop().then(() => kubernetes.stop()));

describe("in maintenance mode", () => {
  const apply = (node: string, file = "controlplane") => `apply-config --insecure -n ${node} -f ${file}.yaml`;

  test("Talos 1.12 takes a valid config and little else", async () => {
    expect(await output(`${apply(CP1)} --dry-run`)).toContain("does not have a config yet");
    expect(await refusal(`${apply(CP1)} --mode staged`)).toContain("--mode='staged' is not supported in maintenance");
    expect(await refusal(`version --insecure -n ${CP1}`)).toContain("API is not implemented in maintenance mode");
    expect(await refusal(`version -e ${CP1} -n ${CP1}`)).toContain("certificate signed by unknown authority");
    writeFileSync(join(cwd, "bad.yaml"), read("controlplane.yaml").replace("cluster.local", "not a domain"));
    expect(await refusal(apply(CP1, "bad"))).toMatch(/InvalidArgument.*not a valid DNS name/s);
    expect(cluster.configuredNodes()).toEqual([]);
  });

  test("Talos 1.13 answers a dry run truly", async () => {
    expect(await output(`${apply(NEWER)} --dry-run`)).toContain("without a reboot (skipped in dry-run)");
  });

  test("a config installs its image and ends anonymous access", async () => {
    for (const node of [CP1, CP2, CP3]) await output(apply(node));
    await output(apply(WORKER, "worker"));
    expect(cluster.configuredNodes().map(({ address }) => address)).toEqual([CP1, CP2, CP3, WORKER]);
    expect(await output(`version --short -e ${WORKER} -n ${WORKER}`)).toMatch(/Server:.*v1\.12\.11/s);
    const calls = cluster.calls.length;
    // Under TLS 1.3 the client may write before it has read the server's alert.
    expect(await refusal(apply(CP1))).toMatch(/certificate required|code = Unavailable/);
    expect(cluster.calls).toHaveLength(calls);
  });
});

describe("apid", () => {
  test("forwards from a control plane, and reports each node's own answer or error", async () => {
    const text = (await talosctl(`version --short -n ${CP2},${WORKER},10.5.0.9`)).output;
    for (const node of [CP2, WORKER]) expect(text).toMatch(new RegExp(`NODE:\\s+${node}\\s+Tag:\\s+v1.12.11`));
    expect(text).toMatch(/10\.5\.0\.9.*Unavailable/);
  });

  test("forwards nothing from a worker, and has a certificate only for the config's names", async () => {
    expect(await refusal(`version -e ${WORKER} -n ${CP1}`)).toContain("no request forwarding");
    expect(await refusal(`version -e ${UNLISTED} -n ${CP1}`)).toContain(`not ${UNLISTED}`);
  });
});

describe("a bootstrap", () => {
  test("is for one control plane, which the others join", async () => {
    expect(await refusal(`bootstrap -n ${WORKER}`)).toContain("only be performed on a control plane node");
    await output(`bootstrap -n ${CP1}`);
    expect(Object.keys(await members(CP3))).toEqual([CP1, CP2, CP3]);
    expect(await refusal(`bootstrap -n ${CP2}`)).toContain("AlreadyExists desc = etcd data directory is not empty");
  });

  test("leads to an API server at the config's endpoint, with the config's CA", async () => {
    await output(`kubeconfig kubeconfig -n ${CP2}`);
    await Promise.all([kubernetes.up(), cluster.settled()]);
    expect(parse(read("kubeconfig")).clusters[0].cluster).toEqual({
      server: `https://${BALANCER}:6443`,
      "certificate-authority-data": cluster.node(CP1).running!.cluster.ca.crt,
    });
    expect((await must(kubectl("version"))).stdout).toContain("Server Version: v1.34.1");
  });
});

describe("the API server", () => {
  const privileged = (namespace: string) =>
    kubectl(`run p --image=p --privileged --dry-run=server --namespace ${namespace}`, kubernetes.kubeconfig);

  test("enforces the config's Pod Security settings", async () => {
    await must(kubectl("wait --for=create serviceaccount/default --timeout=120s"));
    await must(kubectl("wait --for=create serviceaccount/default --timeout=120s --namespace kube-system"));
    expect((await privileged("default")).output).toContain('violates PodSecurity "baseline:latest"');
    await must(privileged("kube-system"));
  });

  test("restarts with new flags, and keeps its objects, its port and a token's identity", async () => {
    const kubeconfig = parse(read("kubeconfig"));
    kubeconfig.users[0].user = { token: (await must(kubectl("create token default"))).stdout.trim() };
    writeFileSync(join(cwd, "token"), stringify(kubeconfig));
    const service = (name: string) =>
      kubectl(`create service nodeport ${name} --tcp=80 --node-port=20080`, kubernetes.kubeconfig);
    expect((await service("early")).output).toContain("30000-32767");

    await must(
      applyPatched(CP1, { cluster: { apiServer: { extraArgs: { "service-node-port-range": "20000-21000" } } } }),
    );
    await cluster.settled();
    await must(service("late"));
    expect((await must(kubectl("auth whoami", "token"))).stdout).toContain("system:serviceaccount:default:default");
    expect((await kubectl("get secrets", "token")).output).toContain("Forbidden");
  });
});

describe("a running node", () => {
  test("takes a staged config at its next boot", async () => {
    const node = cluster.node(CP3);
    const { bootId } = node;
    const patch = { machine: { env: { A: "b" } } };
    expect((await applyPatched(CP3, patch, "no-reboot")).output).toContain("can't be applied in immediate mode");
    await must(applyPatched(CP3, patch, "staged"));
    expect([node.running!.machine.env, node.staged!.machine.env]).toEqual([undefined, { A: "b" }]);
    expect(await output(`reboot -n ${CP3}`)).toContain("post check passed");
    expect([node.running!.machine.env, node.staged]).toEqual([{ A: "b" }, undefined]);
    expect(node.bootId).not.toBe(bootId);
  });

  test("is upgraded alone, and only while all of etcd is healthy", async () => {
    const upgrade = `upgrade -n ${CP1} --image ${INSTALLER}:v1.13.0`;
    cluster.node(CP2).health = "unhealthy";
    expect(await refusal(upgrade)).toContain("all members must be healthy to perform an upgrade");
    cluster.node(CP2).health = "healthy";
    expect(await output(upgrade)).toContain("post check passed");
    expect([CP1, CP2].map((address) => cluster.node(address).version)).toEqual(["v1.13.0", "v1.12.11"]);
  });

  test("gets ready only once it is healthy", async () => {
    cluster.node(WORKER).health = "unhealthy";
    const reboot = new Program("talosctl", ["reboot", "-n", WORKER], { cwd, env: { TALOSCONFIG: "talosconfig" } });
    await reboot.until(/stage: RUNNING ready: false/, 60);
    cluster.node(WORKER).health = "healthy";
    expect((await must(reboot.done)).output).toContain("post check passed");
    expect(cluster.calls.at(-1)).toMatchObject({ call: "reboot", node: WORKER, endpoint: BALANCER });
  });
});

describe("etcd", () => {
  test("without a quorum has no leader, and Kubernetes does not answer", async () => {
    for (const node of [CP2, CP3]) cluster.node(node).health = "down";
    await cluster.settled();
    expect(await output(`etcd status -n ${CP1}`)).toContain("etcdserver: no leader");
    expect((await kubectl("get namespaces")).output).toContain("refused");
    cluster.node(CP2).health = "healthy";
    await cluster.settled();
    await must(kubectl("get namespaces"));
  });

  test("keeps a dead member until it is removed, and lets no live one go that the quorum needs", async () => {
    expect(await refusal(`etcd leave -n ${CP2}`)).toContain("etcdserver: unhealthy cluster");
    const remove = `etcd remove-member -n ${CP1} ${(await members(CP1))[CP3]}`;
    await output(remove);
    expect(await refusal(remove)).toContain("member not found");
    expect(await refusal(`upgrade -n ${CP1} --image ${INSTALLER}:v1.13.1`)).toContain(
      "member count(2) is insufficient",
    );
  });

  test("loses a member that is reset, which returns in maintenance mode and joins again", async () => {
    await output(`reset --reboot -e ${CP2} -n ${CP2}`);
    expect(await cluster.runningConfig(CP2)).toBeUndefined();
    expect(Object.keys(await members(CP1))).toEqual([CP1]);
    await output(`apply-config --insecure -n ${CP2} -f controlplane.yaml`);
    expect(Object.keys(await members(CP1))).toEqual([CP1, CP2]);
  });

  test("loses a member that leaves, but not its last", async () => {
    await output(`etcd leave -n ${CP2}`);
    await output(`shutdown -e ${CP1} -n ${CP2}`);
    expect(Object.keys(await members(CP1))).toEqual([CP1]);
    expect(await refusal(`reset -n ${CP1}`)).toContain("not enough started members");
    expect(cluster.configuredNodes().map(({ address }) => address)).toEqual([CP1, WORKER]);
  });
});

// The ids are from the Image Factory's own tests and Sidero's documentation.
test.each([
  [
    "customization: {extraKernelArgs: [], systemExtensions: {}}",
    "376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba",
  ],
  [
    "customization: {extraKernelArgs: [noapic, nolapic]}",
    "9cba8e32753f91a16c1837ab8abf356af021706ef284aef07380780177d9a06c",
  ],
  [
    "customization: {systemExtensions: {officialExtensions: [siderolabs/iscsi-tools, siderolabs/util-linux-tools]}}",
    "613e1592b2da41ae5e265e8789429f22e121aab91cb4deb6bc3c0b6262961245",
  ],
])("the schematic %s has the Factory's id", (schematic, id) => {
  expect(canonicalSchematic(schematic).id).toBe(id);
});
