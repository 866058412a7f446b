import { describeUpstream } from "../../support/upstream";
import { AWS } from "../../support/variables";
import { checkNothingLeft, inventory, must, Rig } from "../rig";
import { clients, fixedNodes } from "../support/talos-aws";

describeUpstream("a cluster on AWS whose nodes were terminated by hand", () => {
  let rig: Rig;
  afterAll(() => rig?.stop());

  test("is destroyed whole", async () => {
    const variables = JSON.stringify({ ...AWS, worker_count: 2, enable_deletion_protection: false });
    rig = await Rig.start({ name: "gone", variables });
    const before = await inventory(rig.aws);
    await rig.apply();
    const nodes = await fixedNodes(rig);
    await clients(rig).ec2.terminateInstances({
      InstanceIds: ["cp-03", "wn-01"].map((name) => nodes[name]!.InstanceId!),
    });
    await must(rig.terraform(["destroy", "-auto-approve"]));
    expect(await checkNothingLeft(rig, before)).toHaveLength(2);
  });
});
