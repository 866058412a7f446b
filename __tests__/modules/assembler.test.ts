import { assemblePatches, type OurPatch } from "../../lib/modules/talos/assembler";

const setBy = (layer: readonly OurPatch[]) => layer.flatMap(({ sets }) => sets.map((path) => path.join(".")));

test("each of our patches names the settings that it sets", () => {
  const { role } = assemblePatches({ certificateNames: ["api.corp.net"] }, { role: "control-plane" });
  expect(setBy(role)).toEqual(
    expect.arrayContaining(["cluster.network.podSubnets", "machine.certSANs", "cluster.proxy.disabled"]),
  );
  expect(setBy(assemblePatches({}, { role: "worker" }).role)).not.toContain("cluster.proxy.disabled");
});

test("the mesh sets nothing that another layer does, so its place does not matter", () => {
  const installer = { platform: "metal", talosVersion: "v1.12.11", extensions: [] } as const;
  const pool = { name: "gpu", gpu: true, isRemote: true };
  const { role, machine, mesh } = assemblePatches({ kubespan: true }, { role: "worker", pool }, installer);
  expect(setBy(mesh).length).toBeGreaterThan(0);
  expect(setBy([...role, ...machine]).filter((setting) => setBy(mesh).includes(setting))).toEqual([]);
});

test("the user's patches for every node come before those of the role", () => {
  const [all, workers, controlPlanes] = [{ a: 1 }, { b: 2 }, { c: 3 }];
  const cluster = { patches: [all], workerPatches: [workers], controlPlanePatches: [controlPlanes] };
  expect(assemblePatches(cluster, { role: "worker" }).user).toEqual([all, workers]);
  expect(assemblePatches(cluster, { role: "control-plane" }).user).toEqual([all, controlPlanes]);
});
