import type { Nodes } from "../../core/nodes";
import { architectureOf, instanceTypeRule } from "../../modules/aws/rules/instance-types";
import { poolArchitectures, poolKinds } from "../../modules/aws/rules/instance-choice";
import type { ClusterSpec, ImageSpec, PoolSpec, TalosSpec } from "../../spec/cluster";
import { Setting, settingOf } from "../../spec/setting";

type Machine = Pick<PoolSpec, "amiId" | "extensions" | "kernelArgs" | "rootVolumeSizeGiB">;

/** Resolves what each EC2 node and each pool boots: its own image and extensions, or else the cluster's. */
export function resolveImages(
  talos: TalosSpec,
  nodes: Nodes<Machine & { readonly instanceType: string }>,
  pools: ClusterSpec["pools"],
): ImageSpec[] {
  const ofType = (type = ""): Pick<ImageSpec, "hardware" | "architecture"> => ({
    hardware: type,
    architecture: instanceTypeRule(type) ? undefined : architectureOf(type),
  });
  const image = (machine: Machine, fields: Omit<ImageSpec, keyof Machine>): ImageSpec =>
    new Setting(machine).resolve({
      ...fields,
      amiId: settingOf(machine, "amiId").or(settingOf(talos, "amiId")),
      extensions: machine.extensions ?? talos.extensions,
      kernelArgs: machine.kernelArgs ?? talos.kernelArgs,
      rootVolumeSizeGiB: settingOf(machine, "rootVolumeSizeGiB"),
    });
  return [
    ...Object.entries(nodes).map(([name, node]) => image(node, { name, isPool: false, ...ofType(node.instanceType) })),
    ...Object.entries(pools).flatMap(([name, pool]) => {
      const [type] = pool.instanceTypes ?? [];
      if (!pool.architectures && (type || poolKinds(pool).length === 0))
        return image(pool, { name, isPool: true, ...ofType(type) });
      const hardware = `${pool.instanceCategories ? "categories " : ""}${poolKinds(pool).join(" ")}`;
      return poolArchitectures(pool).map((architecture) => image(pool, { name, isPool: true, hardware, architecture }));
    }),
  ];
}
