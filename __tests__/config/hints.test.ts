import { AWS, errors, shipped } from "../support/variables";

test.each([
  ["aws_region", "here it is called region"],
  ["k8sVersion", "here it is called kubernetes_version"],
  ["eks_managed_node_groups", "here it is called worker_pools"],
  ["regoin", "did you mean region?"],
  ["ClusterName", "did you mean cluster_name?"],
  ["extend", "did you mean extends?"],
  ["kms_key_id", "remove it, or look up the name in docs/variables.md"],
  ["pm_api_url", "remove it, or look up the name in docs/variables.md"],
  ["constructor", "remove it, or look up the name in docs/variables.md"],
])("%s is refused with: %s", (name, hint) => {
  expect(errors({ ...AWS, [name]: "x" })).toEqual([`${name}: unknown name; ${hint}`]);
});

test.each([
  ["ip", "address"],
  ["cpu", "cores"],
  ["memory", "memory_mb"],
  ["ram_dedicated", "memory_mb"],
  ["host_node", "proxmox_node"],
  ["machine_type", "role"],
])("a VM's %s is refused with our name, %s", async (theirs, ours) => {
  const variables: any = await shipped("proxmox");
  variables.nodes["cp-01"][theirs] = 1;
  expect(errors(variables)).toEqual([`nodes.cp-01.${theirs}: unknown name; here it is called ${ours}`]);
});

test("where our name does not exist, the choices are listed", () => {
  expect(errors({ ...AWS, nodes: { a: { role: "control-plane", ip: "x" } } })).toEqual([
    expect.stringMatching(/^nodes.a.ip: unknown name; the choices are role, instance_type/),
  ]);
});

test.each(["controlplane", "control_plane", "master"])("the role %s is refused with ours", (role) => {
  expect(errors({ ...AWS, nodes: { a: { role } } })).toEqual([
    expect.stringMatching(/did you mean "control-plane"\?$/),
  ]);
});
