import { change, config, instance, review, vm } from "./plans";

const bigger = { instance_type: "m6i.large" };
const THREE = ["cp-01", "cp-02", "cp-03"];

describe.each([
  ["AWS", instance],
  ["Proxmox", vm],
  ["bare metal", config],
])("on %s", (_, node) => {
  test.each([
    ["keep keep delete", []],
    ["keep keep replace", []],
    ["keep delete", []],
    ["create create create", []],
    ["forget forget forget", []],
    ["keep delete delete", ["Outage"]],
    ["keep replace delete", ["Outage"]],
    ["keep keep keep delete delete", ["Outage"]],
    ["delete", ["Outage", "Lost"]],
    ["delete create", ["Outage", "Lost"]],
    ["replace replace replace", ["Outage", "Lost"]],
  ])("control planes that %s mean %j", (actions, dangers) => {
    const { exitCode, sections } = review(actions.split(" ").map((action, index) => node(`cp-0${index + 1}`, action)));
    expect(["Outage", "Lost"].filter((title) => title in sections)).toEqual(dangers);
    expect(exitCode).toBe(dangers.length > 0 ? 2 : 0);
  });

  test("workers may go while one stays, and are named", () => {
    const { exitCode, sections } = review([node("wn-01", "delete"), node("wn-02", "delete"), node("wn-03")]);
    expect(sections).toEqual({ Removed: ["01", "02"].map((n) => expect.stringContaining(`Worker \`wn-${n}\` is`)) });
    expect(exitCode).toBe(0);
  });

  test("losing every worker is an outage, even if new ones come", () => {
    const { sections } = review([
      node("cp-01"),
      node("wn-01", "delete"),
      node("wn-02", "replace"),
      node("wn-03", "create"),
    ]);
    expect(sections.Outage).toEqual(["Every worker goes down at once: `wn-01` and `wn-02`."]);
  });
});

describe("a change of instance type", () => {
  test("restarts that node", () => {
    const { exitCode, sections } = review([instance("cp-01", "update", bigger), instance("cp-02"), instance("cp-03")]);
    expect(sections).toEqual({
      Restarted: [
        "Control plane `cp-01` changes `instance_type` from `t3.large` to `m6i.large`. That stops it, undrained, and starts it again.",
      ],
    });
    expect(exitCode).toBe(0);
  });

  test.each([
    ["all three", THREE.map((name) => instance(name, "update", bigger)), "3 of 3 control planes go down at once"],
    ["the only one", [instance("cp-01", "update", bigger)], "The only control plane"],
    ["one of two", [instance("cp-01", "update", bigger), instance("cp-02")], "leaves 1 of 2"],
    [
      "one while another is stopped",
      [
        instance("cp-01", "update", bigger),
        instance("cp-02"),
        instance("cp-03", "keep", {}, { instance_state: "stopped" }),
      ],
      "leaves 1 of 3",
    ],
  ])("of %s is an outage", (_, changes, words) => {
    expect(review(changes)).toMatchObject({ exitCode: 2, sections: { Outage: [expect.stringContaining(words)] } });
  });

  test("is not confused with a new tag", () => {
    const { sections } = review(THREE.map((name) => instance(name, "update", { tags: { Name: name, Team: "x" } })));
    expect(Object.keys(sections)).toEqual(["Changed"]);
  });
});

test.each([
  [{ resolved_apply_mode: "staged" }, "Staged", 0],
  [{ resolved_apply_mode: "auto" }, "Changed", 0],
  [{ apply_mode: "no_reboot" }, "Changed", 0],
  [{ apply_mode: "staged" }, "Staged", 0],
  [{ apply_mode: "auto" }, "Restarted", 2],
  [{ apply_mode: "reboot" }, "Restarted", 2],
])("a new config for three control planes with %j is %s", (mode, title, exitCode) => {
  const changes = THREE.flatMap((name) => [
    instance(name),
    config(name, "update", { machine_configuration: "new", ...mode }),
  ]);
  const result = review(changes);
  expect(result.sections[title]).toHaveLength(3);
  expect(result.exitCode).toBe(exitCode);
});

test("a machine and its config are one node, matched by address where keys differ", () => {
  const gone = [
    instance("cp-01", "delete", {}, { private_ip: "10.0.0.1" }),
    config("cp-x", "delete", {}, { node: "10.0.0.1" }),
  ];
  const { exitCode, sections } = review([...gone, instance("cp-02"), instance("cp-03")]);
  expect(sections).toEqual({ Removed: [expect.stringContaining("take it out of etcd")] });
  expect(exitCode).toBe(0);
});

test("configs that reset their machines take them down, though the machines stay", () => {
  const changes = THREE.flatMap((name) => [vm(name), config(name, "delete", {}, { on_destroy: { reset: true } })]);
  expect(review(changes).exitCode).toBe(2);
});

test("a control plane may not be rebuilt while another's machine has vanished", () => {
  const dead = [instance("cp-03", "create"), config("cp-03", "replace"), instance("cp-02")];
  expect(review([...dead, instance("cp-01")]).exitCode).toBe(0);
  expect(review([...dead, instance("cp-01", "replace")]).sections.Outage).toEqual([expect.stringContaining("1 of 2")]);
});

test.each([
  ["create", "create", "Added"],
  ["replace", "replace", "Replaced"],
  ["create", "replace", "Replaced"],
  ["delete", "delete", "Removed"],
  ["delete", "keep", "Changed"],
])("an install that is to %s and a config that is to %s are one node, under %s", (first, later, title) => {
  const install = config("cp-01", first, {}, { apply_mode: "auto", node: "10.0.0.99" });
  const changes = [{ ...install, address: install.address.replace("mine", "install") }, config("cp-01", later)];
  const { exitCode, sections } = review([...changes, config("cp-02"), config("cp-03")]);
  expect(sections).toEqual({ [title]: [expect.stringContaining("Control plane `cp-01`")] });
  expect(exitCode).toBe(0);
});

test("configs that move into a block for each control plane change nothing", () => {
  const moved = THREE.map((name, index) => {
    const entry = config(name);
    const address = entry.address.replace("mine", `cluster_${index}`);
    return { ...entry, name: `cluster_${index}`, address, previous_address: entry.address };
  });
  expect(review(moved)).toMatchObject({ exitCode: 0, sections: {} });
  const lost = moved.map((entry) => ({ ...entry, change: config(entry.index, "delete").change }));
  expect(review([...moved.slice(0, 1), ...lost.slice(1)]).sections.Outage).toEqual([expect.stringContaining("2 of 3")]);
});

test.each([
  [true, ["Worker `wn-01` loses 1 data volume, with no snapshot."]],
  [false, undefined],
])("an instance's own volume with delete_on_termination %s", (delete_on_termination, lost) => {
  const replaced = instance("wn-01", "replace", {}, { ebs_block_device: [{ delete_on_termination }] });
  expect(review([replaced]).sections.Lost).toEqual(lost);
});

test("a new bare-metal node has its role from terraform_data", () => {
  const { sections } = review([
    config("a", "create", { machine_configuration: undefined }),
    change('terraform_data.roles["a"]', "create", { input: { role: "control-plane" } }),
  ]);
  expect(sections.Added).toContain("Control plane `a` is added.");
});

test("each cluster of a stack has its own quorum", () => {
  const other = instance("cp-b", "delete", {}, { tags: { Name: "cp-b", Cluster: "b", NodeType: "control-plane" } });
  expect(review([...THREE.map((name) => instance(name)), other]).sections.Outage).toEqual([
    "The only control plane, `cp-b`, goes down.",
  ]);
});

test("a targeted plan counts the control planes in its state", () => {
  const resources = THREE.map((name) => instance(name)).map(({ change, ...rest }) => ({
    ...rest,
    values: change.before,
  }));
  const prior_state = { values: { root_module: { child_modules: [{ resources }] } } };
  const { exitCode, markdown } = review([instance("cp-01", "replace")], { prior_state, complete: false });
  expect(markdown).toContain("The plan is partial");
  expect(exitCode).toBe(0);
});

describe("a Proxmox VM", () => {
  const disk = [{ interface: "scsi0" }, { interface: "scsi1" }];

  test.each([
    [true, "Restarted", 2],
    [false, "Staged", 0],
  ])("with more cores and reboot_after_update %s is %s", (reboot_after_update, title, exitCode) => {
    const result = review(THREE.map((name) => vm(name, "update", { cpu: [{ cores: 4 }] }, { reboot_after_update })));
    expect(result.sections[title][0]).toContain("`cpu.cores` from 2 to 4");
    expect(result.exitCode).toBe(exitCode);
  });

  test.each([
    ["replace", {}, 2],
    ["update", { disk: disk.slice(0, 1) }, 2],
    ["update", { description: "new" }, 0],
  ])("with a data disk, on %s of %j, exits %i", (action, edit, exitCode) => {
    expect(review([vm("wn-02"), vm("wn-01", action, edit, { disk })]).exitCode).toBe(exitCode);
  });

  test("is not rebooted for a null that becomes an empty value", () => {
    const edit = { description: "new", cpu: [{ cores: 2, affinity: "", flags: [] }] };
    const { sections } = review([vm("cp-01", "update", edit, { cpu: [{ cores: 2, affinity: null }] })]);
    expect(sections).toEqual({ Changed: ["Control plane `cp-01` changes `description`."] });
  });

  test("keeps a disk that another VM owns, which is lost only with its owner", () => {
    const attached = [disk[0], { interface: "scsi1", path_in_datastore: "vm-900-disk-0" }];
    const rebuilt = [
      vm("wn-02"),
      vm("wn-01", "replace", {}, { vm_id: 101, disk: attached }),
      config("wn-01", "replace"),
    ];
    const values = { name: "wn-01-data", vm_id: 900, tags: ["data"], started: false };
    const owner = (action: string) => change('proxmox_virtual_environment_vm.data["wn-01"]', action, values);
    expect(Object.keys(review([...rebuilt, owner("keep")]).sections)).toEqual(["Replaced"]);
    expect(review([...rebuilt, owner("delete")]).sections.Lost).toEqual([
      "Data disk `wn-01-data` is destroyed. No snapshot is taken.",
    ]);
  });
});
