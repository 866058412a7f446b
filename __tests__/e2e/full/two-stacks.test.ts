import { describeUpstream } from "../../support/upstream";
import { inventory, must } from "../rig";
import { AppRig, exampleProgram } from "../rig/app-rig";

const STACKS = ["network", "cluster"];
const EXAMPLE = exampleProgram("two-stacks");

/** The example with its pools, volumes and add-ons in a third stack. */
const APART = EXAMPLE.replace("const launch = {", 'const more = stackInAws(app, "more");\n  const launch = {').replace(
  /(new (Ebs|Asg|Cilium|AwsCloudController|ClusterAutoscaler)|connectHelm)\(stack,/g,
  "$1(more,",
);

const unprotected = (program: string) => program.replace(/(const identity = \{)/, "$1 protection: { enabled: false },");

describeUpstream("a cluster from the constructs", () => {
  describe.each([
    ["examples/two-stacks.ts", EXAMPLE, STACKS, "terraform"],
    ["the same in three stacks, on OpenTofu", APART, [...STACKS, "more"], "tofu"],
  ] as const)("%s", (_, program, stacks, engine) => {
    let rig: AppRig, before: string[], printed: string;
    beforeAll(async () => {
      rig = await AppRig.start({ program, engine, talosVersion: "1.13.9" });
      before = await inventory(rig.aws);
      printed = (await rig.cdktf("deploy", ...stacks)).output;
    });
    afterAll(() => rig?.stop());

    test("deploys to ready nodes with their add-ons, and prints no machine config or key", async () => {
      await must(rig.kubectl(["wait", "nodes", "--all", "--for=condition=Ready", "--timeout=120s"]));
      expect((await must(rig.kubectl(["get", "nodes", "--output", "name"]))).stdout.trim().split("\n")).toHaveLength(5);
      const releases = await must(
        rig.kubectl(["get", "secrets", "--namespace", "kube-system", "--selector", "owner=helm", "--output", "name"]),
      );
      expect(releases.stdout.match(/(?<=v1\.)[\w-]+/g)).toEqual([
        "aws-cloud-controller-manager",
        "cilium",
        "cluster-autoscaler",
      ]);
      expect(printed).toContain("user_data");
      // Gzipped user data begins with H4sI in base64.
      expect(printed).not.toMatch(/H4sI|PRIVATE KEY/);
    });

    test.each(stacks)("the stack %s plans empty", async (stack) => {
      expect(await rig.changes(stack)).toEqual([]);
    });

    test("is destroyed, once its protection is off, but for the data volume's snapshot", async () => {
      await rig.edit(unprotected(program));
      await rig.cdktf("destroy", ...stacks);
      expect((await inventory(rig.aws)).filter((line) => !before.includes(line))).toEqual([
        expect.stringMatching(/^snapshot /),
      ]);
    });
  });
});
