import { BurstNetwork } from "../../../lib/modules/aws/burst-network";
import { Template } from "../../support/template";

const PROPS = { clusterName: "own", environment: "dev", availabilityZones: ["eu-west-1c", "eu-west-1b"] };
const build = (props: object) => Template.alone((stack) => new BurstNetwork(stack, "burst", { ...PROPS, ...props }));
const ranges = (template: Template) => template.all("aws_subnet").map(({ cidr_block }) => cidr_block);

test("works alone, and a new zone renumbers no subnet", () => {
  const template = build({});
  expect(template.danglingReferences).toEqual([]);
  expect(ranges(template)).toEqual(["10.0.16.0/20", "10.0.32.0/20"]);
  const more = build({ availabilityZones: ["eu-west-1a", ...PROPS.availabilityZones] });
  expect(ranges(more)).toEqual(["10.0.0.0/20", ...ranges(template)]);
});

test("reports its faulty props together", () => {
  expect(() => build({ vpcCidr: "10.0.0.0/8", siteCidrs: ["home"] })).toThrow(/vpcCidr = .*\n.*siteCidrs\[0] = "home"/);
});
