/** The rig's IAM enforcement. Every test that finds no call refused rests on it. */
import { EC2 } from "@aws-sdk/client-ec2";
import { IAM } from "@aws-sdk/client-iam";
import { karpenterStatements } from "../../lib/modules/aws/policies/karpenter";
import { policyDocument } from "../../lib/modules/aws/policies/document";
import { Rig } from "./rig";

const REGION = "eu-west-1";
const IMAGE = "ami-0000aaaa";

describe("a controller's calls to AWS", () => {
  let rig: Rig, controller: EC2;
  const launch = async (cluster: string) => {
    const tags = { [`kubernetes.io/cluster/${cluster}`]: "owned", "karpenter.sh/nodepool": "p" };
    const Tags = Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
    const instance = { ImageId: IMAGE, MinCount: 1, MaxCount: 1 };
    const TagSpecifications = [{ ResourceType: "instance" as const, Tags }];
    return (await new EC2(rig.aws.config).runInstances({ ...instance, TagSpecifications })).Instances![0]!.InstanceId!;
  };

  beforeAll(async () => {
    const stack = { terraform: { required_providers: { aws: {} } }, provider: { aws: { region: REGION } } };
    rig = await Rig.start({ name: "iam", stack, images: [{ id: IMAGE }] });
    const iam = new IAM(rig.aws.config);
    const trust = policyDocument([{ Action: ["sts:AssumeRole"], Principal: { Service: "ec2.amazonaws.com" } }]);
    const { Role } = await iam.createRole({ RoleName: "karpenter", AssumeRolePolicyDocument: trust });
    const scope = { clusterName: "ours", region: REGION, nodeRoleArn: Role!.Arn!, queueArn: "*", eks: false };
    const PolicyDocument = policyDocument(karpenterStatements(scope));
    const { Policy } = await iam.createPolicy({ PolicyName: "karpenter", PolicyDocument });
    await iam.attachRolePolicy({ RoleName: "karpenter", PolicyArn: Policy!.Arn });
    const keys = rig.aws.iam.keysOfRole(Role!.Arn!);
    const credentials = { accessKeyId: keys.AWS_ACCESS_KEY_ID, secretAccessKey: keys.AWS_SECRET_ACCESS_KEY };
    controller = new EC2({ ...rig.aws.config, credentials });
  });
  afterAll(() => rig?.stop());

  test("go through or are refused by the tags of what they name", async () => {
    const [ours, theirs] = [await launch("ours"), await launch("theirs")];
    await controller.terminateInstances({ InstanceIds: [ours] });
    await expect(controller.terminateInstances({ InstanceIds: [theirs] })).rejects.toMatchObject({
      name: "UnauthorizedOperation",
    });
    expect([...rig.aws.instances.all.keys()]).toEqual([theirs]);
    expect(rig.controllers.refusals).toEqual([
      expect.stringMatching(`^karpenter ec2:TerminateInstances on .*${theirs}`),
    ]);
  });

  test("are refused where the policy lacks the action, or the rig cannot tell", async () => {
    await expect(controller.describeVolumes({})).rejects.toThrow("not authorized to perform: ec2:DescribeVolumes");
    await expect(controller.createVpc({ CidrBlock: "10.0.0.0/16" })).rejects.toThrow(
      "does not know how AWS authorizes",
    );
  });
});
