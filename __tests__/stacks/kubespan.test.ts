import { parse } from "yaml";
import { strayValues } from "../support/helm-values";
import { describeUpstream } from "../support/upstream";
import { AWS, errors, shipped, synth } from "../support/variables";

const ON = { ...AWS, enable_kubespan: true };

test("off is the default, and leaves no trace", () => {
  expect(synth({ ...AWS, enable_kubespan: false }).json).toEqual(synth(AWS).json);
  expect(synth(AWS).text.match(/kubespan|51820|MTU:/i)).toBeNull();
});

test.each(["control-plane", "worker"])("a %s gets the mesh and discovery, ahead of the user's patches", (role) => {
  const own = { machine: { network: { kubespan: { mtu: 1380 } } } };
  const { patches, user_patches } = synth({ ...ON, config_patches: [own] }).json.locals.talos_settings;
  const all = [...patches[role], ...user_patches[role]].map((patch) => parse(patch));
  expect(all.filter((patch) => patch.machine?.network?.kubespan)).toEqual([
    { machine: { network: { kubespan: { enabled: true } } }, cluster: { discovery: { enabled: true } } },
    own,
  ]);
});

test("the control planes admit the workers' tunnels, and nobody else's", () => {
  const template = synth(ON);
  expect(template.all("aws_vpc_security_group_ingress_rule").filter((rule) => rule.from_port === 51820)).toEqual([
    expect.objectContaining({
      ip_protocol: "udp",
      to_port: 51820,
      security_group_id: expect.stringContaining("control-plane"),
      referenced_security_group_id: expect.stringContaining("worker"),
    }),
  ]);
});

test.each(["proxmox", "metal"])("%s gets the mesh and Cilium's settings too", async (name) => {
  const template = synth({ ...(await shipped(name)), enable_kubespan: true });
  for (const patches of Object.values(template.json.locals.talos_settings.user_patches)) {
    expect(patches).toContainEqual(expect.stringContaining("kubespan"));
  }
  expect(template.values("cilium").MTU).toBe(1420);
});

test("Cilium encapsulates, uses the host's stack and fits the tunnel", () => {
  expect(synth(ON).values("cilium")).toMatchObject({
    routingMode: "tunnel",
    bpf: { masquerade: false, hostLegacyRouting: true },
    MTU: 1420,
  });
});

describeUpstream("Cilium's chart", () => {
  test("knows those values", () => {
    const { routingMode, bpf, MTU } = synth(ON).values("cilium");
    expect(strayValues("cilium", { routingMode, bpf, MTU })).toEqual([]);
  });
});

test.each<[object, RegExp]>([
  [{ config_patches: [{ cluster: { discovery: { enabled: false } } }] }, /^config_patches\[0\]: remove cluster.disc/],
  [{ worker_patches: ["machine: {network: {kubespan: {enabled: false}}}"] }, /^worker_patches\[0\]: remove machine/],
  [
    { talos_version: "1.13.0", config_patches: [{ apiVersion: "v1alpha1", kind: "KubeSpanConfig" }] },
    /refuses a KubeSpanConfig/,
  ],
  [{ addons: { cilium: { values: { bpf: { masquerade: true } } } } }, /bpf.masquerade = true: eBPF/],
])("%j is refused only with KubeSpan", (variables, message) => {
  expect(errors({ ...ON, ...variables })).toEqual([expect.stringMatching(message)]);
  expect(errors({ ...AWS, ...variables })).toEqual([]);
});
