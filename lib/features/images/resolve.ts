import type { Nodes } from "../../core/nodes";
import { architectureOf, instanceTypeRule } from "../../modules/aws/rules/instance-types";
import { poolArchitecture } from "../../modules/aws/rules/karpenter";
import type { ClusterSpec, ImageSpec, PoolSpec, TalosSpec } from "../../spec/cluster";
import { Setting, settingOf } from "../../spec/setting";

type Machine = Pick<PoolSpec, "amiId" | "extensions" | "rootVolumeSizeGiB">;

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
      rootVolumeSizeGiB: settingOf(machine, "rootVolumeSizeGiB"),
    });
  return [
    ...Object.entries(nodes).map(([name, node]) => image(node, { name, isPool: false, ...ofType(node.instanceType) })),
    ...Object.entries(pools).map(([name, pool]) => {
      const categories = pool.instanceCategories?.join(" ");
      const hardware = categories
        ? { hardware: `categories ${categories}`, architecture: poolArchitecture(pool) }
        : ofType(pool.instanceTypes?.[0]);
      return image(pool, { name, isPool: true, ...hardware });
    }),
  ];
}
