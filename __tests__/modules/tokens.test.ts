// This comes first, as it watches the modules that the others load.
import { sampleConstructs } from "../support/constructs";

import { TerraformStack, TerraformVariable } from "cdktf";
import { BurstNetwork, InputError, Network, Sqs, StackFiles } from "../../lib";
import { isPrivateRange, PRIVATE_RANGE_PATTERN } from "../../lib/modules/aws/eks/rules";
import { Template } from "../support/template";
import { misuseIn, probesOf } from "../support/tokens";

const identity = { clusterName: "mine", environment: "dev" };
const zones = { availabilityZones: ["eu-west-1a", "eu-west-1c"] };
const variable = (stack: TerraformStack, name: string) => new TerraformVariable(stack, name, {});

test("a token in any prop of any construct is passed on whole, or refused by name", async () => {
  const [tried, faults] = [new Set<string>(), [] as string[]];
  for (const { app, constructs } of await sampleConstructs()) {
    for (const { name, Class, props, construct } of constructs) {
      for (const { kind, path, original, data } of probesOf(props)) {
        if (tried.has(name + kind)) continue;
        tried.add(name + kind);
        const stack = new TerraformStack(app, "probe");
        try {
          new Class(stack, "it", data);
          const fault = misuseIn(JSON.stringify([stack.toTerraform(), StackFiles.of(stack).contents]), original);
          if (fault) faults.push(`${name} ${kind}: ${fault}`);
        } catch (error) {
          const { message } = error as Error;
          const isRefused = error instanceof InputError && /synth needs|put both in one stack/.test(message);
          if (!isRefused || !(message.includes("one stack") || message.includes(`/it: ${path[0]}`))) {
            faults.push(`${name} (${construct.node.id}) ${kind}: ${message.slice(0, 100)}`);
          }
        } finally {
          app.node.tryRemoveChild("probe");
        }
      }
    }
  }
  expect(tried.size).toBeGreaterThan(1000);
  expect(faults).toEqual([]);
});

test("a refusal names the construct and the prop", () => {
  expect(() =>
    Template.alone(
      (stack) => new Network(stack, "x", { ...identity, availabilityZones: [variable(stack, "z").stringValue] }),
    ),
  ).toThrow(
    "own/x: availabilityZones[0]: synth needs this value, and a token has none until Terraform runs; give the value itself",
  );
});

test("admin ranges that are tokens get addresses by their place, and a list of them one block", () => {
  const rulesFor = (ranges: (stack: TerraformStack) => string[]) => {
    const template = Template.alone(
      (stack) => new Network(stack, "x", { ...identity, ...zones, adminCidrs: ranges(stack) }),
    );
    const rules = Object.entries(template.blocks("aws_vpc_security_group_ingress_rule"));
    return rules.flatMap(
      ([id, rule]) =>
        /kubernetes-api_from_(admin.*)_/
          .exec(id)
          ?.slice(1)
          .map((name) => [name, rule.cidr_ipv4, rule.for_each]) ?? [],
    );
  };
  expect(
    rulesFor((stack) => [
      "10.0.0.0/8",
      variable(stack, "office").stringValue,
      `${variable(stack, "ci").stringValue}/32`,
    ]),
  ).toEqual([
    ["admin-10-0-0-0-8", "10.0.0.0/8", undefined],
    ["admin-range-1", "${var.office}", undefined],
    ["admin-range-2", "${var.ci}/32", undefined],
  ]);
  expect(rulesFor((stack) => variable(stack, "all").listValue)).toEqual([
    ["admin-ranges", "${each.value}", "${toset(var.all)}"],
  ]);
});

test.each([Network, BurstNetwork])("a VPC's range that is a token is divided, and validated, by Terraform", (Class) => {
  const template = Template.alone(
    (stack) => new Class(stack, "x", { ...identity, ...zones, vpcCidr: variable(stack, "range").stringValue }),
  );
  expect(template.all("aws_subnet").map(({ cidr_block }) => cidr_block)).toEqual(
    expect.arrayContaining(["${cidrsubnet(var.range, 4, 0)}", "${cidrsubnet(var.range, 4, 2)}"]),
  );
  expect(template.only("aws_vpc").lifecycle.precondition[0].error_message).toContain("from /16 to /23");
});

test("a tag whose value is a token also goes on queues and roles", () => {
  const template = Template.alone(
    (stack) => new Sqs(stack, "x", { ...identity, tags: { Team: variable(stack, "team").stringValue } }),
  );
  expect(template.all("aws_sqs_queue").map(({ tags }) => tags.Team)).toEqual(["${var.team}", "${var.team}"]);
});

test("Terraform takes the same ranges for private ones as synth does", () => {
  const starts = [9, 10, 11, 100, 110, 172, 192].flatMap((first) =>
    Array.from({ length: 256 }, (_, second) => `${first}.${second}.0.0`),
  );
  const ranges = starts.flatMap((start) => [7, 8, 9, 10, 11, 12, 15, 16, 24, 32].map((length) => `${start}/${length}`));
  expect(ranges.filter((range) => new RegExp(PRIVATE_RANGE_PATTERN).test(range) !== isPrivateRange(range))).toEqual([]);
});
