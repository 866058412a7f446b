/** Random clusters with random patches. Any key of Talos's config may appear, with values that are right or nearly so. */
import fc from "fast-check";
import { configSchema } from "../../lib/modules/talos/model/decode";
import { isList, type Type } from "../../lib/modules/talos/model/schema";
import { BURST, POOL } from "./hybrid";
import { METAL, PROXMOX, withNode } from "./on-premises";
import { AWS } from "./variables";

const SCALARS = [
  ...[true, false, "yes", "true", 0, 1, 100, 1500, 70000, "", "a", "net0", "data", "STATE", "EPHEMERAL", "5s", "1m"],
  ...["10.0.0.9", "10.0.0.0/24", "0.0.0.0/0", "a.corp:443", "https://a.corp", "tcp://a.corp:514", "aa:bb:cc:dd:ee:ff"],
  ...[
    "10GiB",
    "1GB",
    "create",
    "/var/a",
    "luks2",
    "disk",
    "directory",
    "ext4",
    "tcp",
    "block",
    "off",
    "stable",
    "none",
  ],
  ...[
    "custom",
    "802.3ad",
    "active-backup",
    "fast",
    "duid",
    "Webhook",
    "os:reader",
    "json_lines",
    "a:NoSchedule",
    "80-90",
  ],
];

/** Synth does not parse CEL, certificates or OCI specs, so those settings get valid values or none. */
const VALID: Record<string, unknown[]> = { match: ["true"] };
const LEFT_OUT = /^(ca|acceptedCAs|aggregatorCA|serviceAccount|clientIdentity|baseRuntimeSpecOverrides|.*Expression)$/;

/** Patch releases of Talos 1.12 added these, so whether talosctl knows them depends on its own. */
const RECENT = ["strictCgroupClassOrdering", "excludeAdvertisedNetworks"];

function valueOf(type: Type, key: string): fc.Arbitrary<unknown> {
  if (typeof type === "function") {
    const choices = /^one of (.*)/.exec(type({}) ?? "")?.[1]?.split(", ") ?? [];
    const fitting = VALID[key] ?? [...choices, ...SCALARS].filter((value) => !type(value));
    return fc.constantFrom(...fitting);
  }
  if (isList(type)) return fc.array(valueOf(type[0], key), { minLength: 1, maxLength: 2 });
  const names = Object.keys(type).filter(
    (name) => !LEFT_OUT.test(name) && !["apiVersion", "kind", ...RECENT].includes(name),
  );
  return fc.shuffledSubarray(names, { maxLength: Math.min(names.length, 4) }).chain((chosen) =>
    fc.record(
      Object.fromEntries(
        [...chosen, ...names.filter((name) => name === "name")].map((name) => [
          name === "*" ? "a" : name,
          fc.oneof(
            { weight: 30, arbitrary: valueOf(type[name]!, name) },
            {
              weight: name === "name" || name === "match" ? 0 : 1,
              arbitrary: fc.constantFrom({ $patch: "delete" }, null, ["a"], "a"),
            },
          ),
        ]),
      ),
      { noNullPrototype: true },
    ),
  );
}

const schema = configSchema("1.12");
const section = (name: string) =>
  fc
    .constantFrom(...Object.keys(schema[name]!).filter((key) => !LEFT_OUT.test(key)))
    .chain((key) => valueOf((schema[name] as any)[key], key).map((value) => ({ [name]: { [key]: value } })));
const kind = fc
  .constantFrom(...Object.keys(schema).filter((name) => /^[A-Z]/.test(name)))
  .chain((name) =>
    valueOf(schema[name]!, name).map((fields) => ({ apiVersion: "v1alpha1", kind: name, ...(fields as object) })),
  );

export const patch = fc.oneof(section("machine"), section("cluster"), kind);

const NODES = { "cp-01": { role: "control-plane" }, "wn-01": { role: "worker" } };
const pair = ({ nodes }: typeof PROXMOX | typeof METAL) => ({
  nodes: { "cp-01": nodes["cp-01"], "wn-01": nodes["wn-01"] },
});

const cluster = fc.constantFrom<any>(
  { ...AWS, nodes: NODES },
  { ...AWS, nodes: NODES, autoscaler: "karpenter", worker_pools: { extra: POOL } },
  { ...PROXMOX, ...pair(PROXMOX) },
  { ...PROXMOX, ...pair(PROXMOX), ...BURST },
  { ...METAL, ...pair(METAL), vlan_id: 30 },
);

const PLACES = ["config_patches", "control_plane_patches", "worker_patches", "cp-01", "wn-01"];

export const patchedEnvironment = fc
  .tuple(
    cluster,
    fc.record({ cni: fc.constantFrom("cilium", "flannel", "none"), kernel_args: fc.subarray(["quiet", "-console"]) }),
    fc.record({ labels: fc.constant({ a: "b" }), taints: fc.constant(["a=b:NoExecute"]) }, { requiredKeys: [] }),
    fc.array(fc.tuple(fc.constantFrom(...PLACES), patch), { minLength: 1, maxLength: 3 }),
  )
  .map(([base, settings, ofNodes, patches]) =>
    patches.reduce(
      (variables, [place, each]) =>
        place in NODES
          ? withNode(variables, place, { patches: [...(variables.nodes[place].patches ?? []), each] })
          : { ...variables, [place]: [...(variables[place] ?? []), each] },
      withNode(withNode({ ...base, ...settings }, "cp-01", ofNodes), "wn-01", ofNodes),
    ),
  );
