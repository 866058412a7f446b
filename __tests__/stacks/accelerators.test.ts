import { strayCategories } from "../../lib/modules/pools/gpu";
import { EKS } from "../support/eks";
import { AWS, synth, warnings } from "../support/variables";

const PLUGIN = "nvidia-device-plugin";
const withPool = (pool: object) => ({ ...EKS, worker_pools: { p: { limits: { cpu: 100 }, ...pool } } });

test.each([
  ["c m", ""],
  ["c m g", "g"],
  ["m gr p inf trn dl", "gr p inf trn dl"],
  ["d i", ""],
  ["g p", ""],
  ["g inf", "g"],
  ["inf trn", ""],
])("a pool of the categories %s must not launch '%s'", (categories, stray) => {
  expect(strayCategories(categories.split(" ")).join(" ")).toBe(stray);
});

test.each<[object, RegExp[]]>([
  [{ instance_categories: ["c", "m", "g"] }, [/instance_categories.*a node of "g" would be billed/]],
  [{ instance_categories: ["m", "inf"] }, [/a node of "inf" would be billed/]],
  [{ instance_categories: ["g", "trn"] }, [/a node of "g"/, /AWS Neuron accelerators of trn/]],
  [{ instance_types: ["g4ad.xlarge"] }, [/instance_types.*AMD accelerators of g4ad.xlarge/]],
  [{ instance_types: ["m6i.large", "dl1.24xlarge"] }, [/accelerators of dl1.24xlarge/]],
  [{ instance_categories: ["g", "p"] }, []],
  [{ instance_categories: ["c", "d"] }, []],
])("the pool %j synthesizes, with the warnings %p", (pool, expected) => {
  expect(warnings(withPool(pool))).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  expect(synth(withPool(pool)).danglingReferences).toEqual([]);
});

describe("the device plugin's chart", () => {
  const gpu = { instance_types: ["g5.xlarge"], min_size: 0, max_size: 1 };
  const talos_extensions = ["siderolabs/nonfree-kmod-nvidia-lts", "siderolabs/nvidia-container-toolkit-lts"];
  const talos = { ...AWS, worker_count: 0, worker_pools: { gpu: { ...gpu, talos_extensions } } };

  test.each<[string, string, object]>([
    ["0.18.0", "Talos 1.12", talos],
    ["0.18.0", "Talos 1.12 with other overrides", { ...talos, addons: { [PLUGIN]: { values: { a: 1 } } } }],
    ["0.20.0", "Talos 1.13", { ...talos, talos_version: "v1.13.9" }],
    ["0.20.0", "EKS", withPool(gpu)],
    ["0.19.3", "a file that says so", { ...talos, addons: { [PLUGIN]: { version: "0.19.3" } } }],
  ])("is %s for %s", (version, _, variables) => {
    expect(synth(variables).release(PLUGIN).version).toBe(version);
  });
});
