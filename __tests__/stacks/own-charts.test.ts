import { createStack, defineEnvironment } from "../../lib";
import { newApp } from "../support/apps";
import { Template } from "../support/template";
import { shipped } from "../support/variables";

const chart = (name: string) => ({ name, repository: "oci://charts.corp.net", version: "1.0.0" });

/** Everything that a block waits for, through any number of others. */
function waitsOf(template: Template, address: string, found = new Set<string>()) {
  for (const other of template.at(address).depends_on ?? []) {
    if (!found.has(other)) waitsOf(template, other, found.add(other));
  }
  return found;
}

test.each(["production", "eks", "omni", "proxmox", "metal", "hybrid"])(
  "a program's chart follows the add-ons and pools of %s",
  async (name) => {
    const stack: any = createStack(newApp(), defineEnvironment(name, await shipped(name)));
    stack.addons.addChart(stack, "first", { chart: chart("first") });
    stack.addons.addChart(stack, "second", {
      chart: chart("second"),
      namespace: "shop",
      createNamespace: true,
      values: [{ a: "${b}" }],
    });
    const template = Template.of(stack);
    expect(template.at("helm_release.second")).toMatchObject({
      depends_on: ["helm_release.first"],
      create_namespace: true,
      values: [expect.stringContaining("$${b}")],
    });
    const before = template.addresses.filter(
      (address) =>
        /^(helm_release|aws_autoscaling_group)\./.test(address) && !/first|second|etcd_backup|headroom/.test(address),
    );
    expect(before.length).toBeGreaterThan(0);
    expect([...waitsOf(template, "helm_release.first")]).toEqual(expect.arrayContaining(before));
  },
);

test("a name that Helm would refuse is refused at synth", async () => {
  const stack: any = createStack(newApp(), defineEnvironment("metal", await shipped("metal")));
  expect(() => stack.addons.addChart(stack, "mine", { chart: chart("a"), releaseName: "My App" })).toThrow(
    'metal/mine: releaseName = "My App": Helm takes',
  );
});
