import { EC2 } from "@aws-sdk/client-ec2";
import { IAM } from "@aws-sdk/client-iam";
import { evaluate } from "../../support/iam";
import { describeUpstream } from "../../support/upstream";
import { inventory, must } from "../rig";
import { AppRig, exampleProgram } from "../rig/app-rig";

const STACKS = ["shop", "shop-data"];

/** The example, with a node group in the second stack too. */
const PROGRAM = exampleProgram("database")
  .replace("createStack,", "createStack, EksNodeRole, ManagedNodeGroup,")
  .replace(
    "app.synth();",
    `const role = new EksNodeRole(data, "role", { cluster: shop.cluster, name: "more" });
  new ManagedNodeGroup(data, "more", { cluster: shop.cluster, role, name: "more", instanceTypes: ["t3.large"], minSize: 1, maxSize: 5 });
  app.synth();`,
  );

describeUpstream("examples/database.ts", () => {
  let rig: AppRig, before: string[];
  beforeAll(async () => {
    rig = await AppRig.start({ program: PROGRAM });
    before = await inventory(rig.aws);
    await rig.cdktf("deploy", ...STACKS);
  });
  afterAll(() => rig?.stop());

  test("the database admits the nodes", async () => {
    const Filters = [{ Name: "group-name", Values: ["shop-database"] }];
    const [group] = (await new EC2(rig.aws.config).describeSecurityGroups({ Filters })).SecurityGroups!;
    const GroupId = rig.eks!.clusters.find("shop").resourcesVpcConfig.clusterSecurityGroupId;
    expect(group!.IpPermissions).toMatchObject([{ FromPort: 5432, ToPort: 5432, UserIdGroupPairs: [{ GroupId }] }]);
  });

  test("the pods' role may use the queue and the bucket that their ConfigMap names", async () => {
    const { data } = JSON.parse(
      (await must(rig.kubectl(["get", "configmap", "addresses", "--namespace", "shop", "--output", "json"]))).stdout,
    );
    const arn = rig.eks!.roleOf({ metadata: { namespace: "shop" }, spec: { serviceAccountName: "api" } })!;
    const [iam, RoleName] = [new IAM(rig.aws.config), arn.split("/").at(-1)];
    const policy = JSON.parse(
      decodeURIComponent((await iam.getRolePolicy({ RoleName, PolicyName: "grants-shop-data" })).PolicyDocument!),
    );
    const calls = [
      ["sqs:SendMessage", `arn:aws:sqs:eu-west-1:${rig.aws.account}:${data.JOBS_URL.split("/").at(-1)}`],
      ["s3:PutObject", `arn:aws:s3:::${data.INVOICES_BUCKET}/invoices/1`],
      ["s3:PutObject", `arn:aws:s3:::${data.INVOICES_BUCKET}/other`],
    ] as const;
    const verdicts = await Promise.all(
      calls.map(async ([action, resource]) => (await evaluate([policy], { action, resource }, arn)).verdict),
    );
    expect(verdicts).toEqual(["Allowed", "Allowed", "ImplicitlyDenied"]);
  });

  test("both stacks plan empty, also after the autoscaler has grown the second one's group", async () => {
    rig.eks!.nodeGroups.find("more").scalingConfig.desiredSize = 4;
    for (const stack of STACKS) expect(await rig.changes(stack)).toEqual([]);
  });

  test("they are destroyed", async () => {
    await rig.edit(PROGRAM.replace('platform: "eks",', 'platform: "eks", enable_deletion_protection: false,'));
    await rig.cdktf("destroy", ...STACKS);
    expect(await inventory(rig.aws)).toEqual(before);
  });
});
