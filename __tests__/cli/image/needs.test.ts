import { defineEnvironment } from "../../../lib";
import { neededImages } from "../../../lib/cli/image/needs";
import { importedImageName } from "../../../lib/modules/aws/rules/images";
import { AWS, synth } from "../../support/variables";

const needs = (variables: object) => neededImages(defineEnvironment("test", { ...variables }).spec, AWS.talos_version);
const pool = (type: string, more = {}) => ({ instance_types: [type], min_size: 0, max_size: 2, ...more });
const SMALL = { ...AWS, control_plane_count: 1, worker_count: 0 };
const MIXED = {
  ...SMALL,
  worker_pools: {
    arm: pool("m7g.large"),
    own: pool("m7g.large", { talos_ami: "ami-0000aaaa", root_volume_size: 12 }),
    thin: pool("m6i.large", { root_volume_size: 25 }),
  },
};

test("nodes and pools share an image, and those with an id need none", () => {
  expect(needs(MIXED)).toMatchObject([
    { architecture: "amd64", users: ["cp-01", "thin"], smallestRootVolumeGiB: 25 },
    { architecture: "arm64", users: ["arm"], smallestRootVolumeGiB: 50 },
  ]);
  expect(needs({ ...SMALL, talos_ami: "ami-0000aaaa", worker_pools: { p: pool("m6i.large") } })).toEqual([]);
});

test.each([
  ["groups", MIXED],
  ...[pool("m6i.large"), { instance_categories: ["m"], limits: { cpu: 8 } }].map((p): [string, object] => [
    `extensions in the cluster and in the pool ${JSON.stringify(p)}`,
    {
      ...SMALL,
      autoscaler: "limits" in p ? "karpenter" : undefined,
      root_volume_size: 11,
      talos_extensions: ["siderolabs/iscsi-tools"],
      worker_pools: { p: { ...p, talos_extensions: ["siderolabs/gvisor"] } },
    },
  ]),
  [
    "Karpenter",
    {
      ...SMALL,
      autoscaler: "karpenter",
      worker_pools: { p: { instance_categories: ["m"], architecture: "arm64", limits: { cpu: 8 } } },
    },
  ],
])("with %s, the import makes exactly the images that the stack looks for", (_, variables) => {
  const lookups = synth(variables)
    .all("data.aws_ami_ids")
    .filter(({ owners }) => owners[0] === "self");
  expect(lookups).toHaveLength(2);
  expect(lookups.map(({ filter }) => filter[0].values[0]).sort()).toEqual(
    needs(variables).map(importedImageName).sort(),
  );
});
