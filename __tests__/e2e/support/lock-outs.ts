/** Bad patches and forgotten variables, against a deployed Talos cluster of three control planes and some workers. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { checkPlanIsEmpty, until, type Rig } from "../rig";
import { CHECKOUT } from "../rig/tools";
import { realChanges } from "./plans";
import { talosctl } from "./talos";

export const RECOVERY_PAGE = readFileSync(join(CHECKOUT, "docs/state-and-recovery.md"), "utf8");
const ONLY_CONFIGS = /^tf apply (-var skip_kubernetes_api.*)$/m.exec(RECOVERY_PAGE)![1]!.split(" ");

const apiServer = (settings: object) => ({ control_plane_patches: [{ cluster: { apiServer: settings } }] });

export function neverLocksOut(rig: () => Rig) {
  const applies = () => rig().talos.calls.filter(({ call }) => call === "apply");
  let controlPlanes: string[];
  beforeEach(async () => {
    controlPlanes ??= Object.values((await rig().outputs()).control_plane_private_ips);
    rig().talos.calls.length = 0;
  });

  test("a config reaches one control plane at a time, then the workers, and no node after one that refuses it", async () => {
    let refusing = true;
    const inFlight = new Set<string>();
    const overlapping: string[] = [];
    rig().talos.shims.push(async ({ method, node, body }, next) => {
      if (method !== "ApplyConfiguration" || body.dryRun) return next();
      if (refusing && node.address === controlPlanes[1]) throw new Error("the disk is full");
      if ([...inFlight].some((address) => controlPlanes.includes(address))) overlapping.push(node.address);
      inFlight.add(node.address);
      await new Promise((resolve) => setTimeout(resolve, 300));
      return next().finally(() => inFlight.delete(node.address));
    });
    await rig().edit({ config_patches: [{ machine: { sysctls: { "vm.swappiness": "1" } } }] });
    await expect(rig().apply()).rejects.toThrow("the disk is full");
    expect(applies().map(({ node }) => node)).toEqual([controlPlanes[0]]);
    refusing = false;
    await rig().apply();
    rig().talos.shims.pop();
    expect(
      applies()
        .map(({ node }) => node)
        .slice(0, 3),
    ).toEqual(controlPlanes);
    expect([applies().length > 3, overlapping]).toEqual([true, []]);
  });

  test("the manual's command takes back a patch with which the API server does not start", async () => {
    // Synth knows the flags' names, but not what values they take.
    await rig().edit(apiServer({ extraArgs: { "event-ttl": "soon" } }));
    await rig().apply();
    await expect(rig().talos.settled()).rejects.toThrow('invalid argument "soon" for "--event-ttl"');
    await rig().edit({ control_plane_patches: [] });
    await rig().apply(ONLY_CONFIGS);
    await rig().talos.settled();
    await until("the API", async () => (await rig().kubectl(["get", "--raw", "/readyz"])).ok);
    await checkPlanIsEmpty(rig());
  });

  test("that command is guarded like any other", async () => {
    const [type, blocks] = Object.entries<object>(rig().stack.resource).find(([name]) =>
      /_vm$|^aws_instance$/.test(name),
    )!;
    const machine = `${type}.${Object.keys(blocks).find((name) => name.endsWith("_node"))}["wn-01"]`;
    expect((await rig().plan([...ONLY_CONFIGS, `-replace=${machine}`])).error).toMatch(/_guard\["wn-01"\] has/);
    expect((await rig().planEdit({ pod_cidr: "10.240.0.0/16" }, ONLY_CONFIGS)).error).toContain(
      "pod_cidr cannot change",
    );
  });

  test("a patch that changes the API server's version is warned of, and a plain deploy undoes it", async () => {
    await rig().edit(apiServer({ image: "registry.k8s.io/kube-apiserver:v1.31.0" }));
    expect(rig().synthOutput).toContain("cluster.apiServer.image is of Kubernetes 1.31.0");
    await rig().apply();
    await rig().talos.settled();
    expect(rig().kubernetes.version).toBe("v1.31.0");
    await rig().edit({ control_plane_patches: [] });
    await rig().apply();
    await rig().talos.settled();
    expect(rig().kubernetes.version).toBe("v1.34.1");

    rig().kubernetes.version = "v1.33.0";
    expect((await rig().plan()).error).toContain(ONLY_CONFIGS.join(" "));
    expect((await rig().plan(ONLY_CONFIGS)).error).toBeUndefined();
    rig().kubernetes.version = "v1.34.1";
  });

  test("a shell without the secret patches fails, until the file states their removal", async () => {
    const holdsSecret = async () => (await rig().talos.runningConfig(controlPlanes[2]!))!.includes("hunter2");
    const patch = {
      machine: { registries: { config: { "registry.test": { auth: { username: "u", password: "hunter2" } } } } },
    };
    rig().env.TF_VAR_secret_config_patches = JSON.stringify([JSON.stringify(patch)]);
    await rig().apply();
    delete rig().env.TF_VAR_secret_config_patches;
    for (const args of [[], ONLY_CONFIGS]) {
      await expect(rig().apply(args)).rejects.toThrow(/Export\s+TF_VAR_secret_config_patches/);
    }
    expect(await holdsSecret()).toBe(true);
    await rig().edit({ remove_secret_patches: true });
    await rig().apply();
    expect(await holdsSecret()).toBe(false);
    await rig().edit({ remove_secret_patches: false });
    expect(realChanges(await rig().plan())).toEqual({});
  });

  test("talosctl reaches no node unless it is given one", async () => {
    await expect(talosctl(rig(), ["reset", "--wait=false"])).rejects.toThrow("nodes are not set");
    expect(rig().talos.calls).toEqual([]);
    expect((await talosctl(rig(), ["--nodes", controlPlanes[0]!, "etcd", "members"])).stdout).toContain(
      controlPlanes[1],
    );
  });
}
