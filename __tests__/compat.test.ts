/** Programs that were written against the first release's deep imports get what the stacks themselves use. */
import { Testing } from "cdktf";
import { Cilium, createStack, defineEnvironment, SpotHandler } from "../lib";
import { Addon } from "../lib/compat/modules/addons/addon";
import { remoteAutoscalerStatements } from "../lib/compat/modules/aws/policies/remote";
import { poolPatches } from "../lib/compat/modules/talos/patches";
import { awsPins, identityOf, vpcPropsOf } from "../lib/compat/stacks/aws-parts";
import { burstPins } from "../lib/compat/stacks/burst-parts";
import { clusterPatches, userPatches } from "../lib/compat/stacks/talos-aws-patches";
import { talosPins } from "../lib/compat/stacks/talos-parts";
import { HYBRID } from "./support/hybrid";
import { simulate } from "./support/iam";
import { Template } from "./support/template";
import { AWS } from "./support/variables";

const variablesOf = (variables: object): any => defineEnvironment("test", { ...variables }).variables;

test("the helpers that took variables still do", () => {
  const v = variablesOf({ ...AWS, project: "shop", vpc_cidr: "10.9.0.0/16", pod_cidr: "10.200.0.0/16" });
  expect(identityOf(v)).toEqual({ clusterName: "test", environment: "dev", project: "shop", tags: {} });
  expect(vpcPropsOf(v)).toMatchObject({ vpcCidr: "10.9.0.0/16", availabilityZones: AWS.availability_zones });
  expect(awsPins(v)).toMatchObject({ region: "eu-west-1", vpc_cidr: "10.9.0.0/16" });
  expect(talosPins(v)).toMatchObject({ pod_cidr: "10.200.0.0/16" });
  expect(Object.values(burstPins(variablesOf(HYBRID)))).toContain("eu-west-1");
});

test("the lists of patches are the assembler's", () => {
  const mine = { machine: { sysctls: { "vm.swappiness": "1" } } };
  const v = variablesOf({ ...AWS, worker_patches: [mine] });
  expect(clusterPatches(v, "control-plane")).toContainEqual({ cluster: { proxy: { disabled: true } } });
  expect(userPatches(v, "worker")).toEqual([mine]);
  expect(userPatches(v, "control-plane")).toEqual([]);
  expect(JSON.stringify(poolPatches("batch", { labels: { team: "data" } }))).toContain("team");
});

test("the remote autoscaler's statements stay within the region", async () => {
  const statements = remoteAutoscalerStatements({ clusterName: "test", region: "eu-west-1" });
  const policy = { Version: "2012-10-17", Statement: statements.map((each) => ({ Effect: "Allow", ...each })) };
  const from = (region: string) =>
    simulate([policy], "autoscaling:DescribeAutoScalingGroups", "*", { "aws:RequestedRegion": region });
  expect([await from("eu-west-1"), await from("us-east-1")]).toEqual(["Allowed", "ImplicitlyDenied"]);
});

test("every add-on is an Addon, and a subclass of Addon is only itself", () => {
  class Mine extends Addon {
    constructor(scope: any) {
      super(scope, "mine", "cilium", { debug: true }, {});
    }
  }
  Template.alone((stack) => {
    const [ours, mine] = [new SpotHandler(stack, "spot"), new Mine(stack)];
    expect([ours instanceof Addon, mine instanceof Addon, ours instanceof Mine, mine instanceof Cilium]).toEqual([
      true,
      true,
      false,
      false,
    ]);
    expect(mine.release.repositoryInput).toContain("helm.cilium.io");
    for (const id of ["spot", "mine"]) stack.node.tryRemoveChild(id);
  });
});

test("an environment that a program copies with other variables is built from those", () => {
  const environment: any = defineEnvironment("test", { ...AWS });
  const copy = { ...environment, variables: { ...environment.variables, vpc_cidr: "10.77.0.0/16" } };
  expect(Template.of(createStack(Testing.app(), copy)).only("aws_vpc").cidr_block).toBe("10.77.0.0/16");
});
