import { delimiter, join } from "node:path";
import { describeUpstream } from "../../support/upstream";
import { inventory, must, shippedVariables } from "../rig";
import { AppRig } from "../rig/app-rig";
import { valuesOf } from "../rig/project";
import { newerNodeDir } from "../rig/tools";
import { TERRAIN } from "../support/installed";
import { describeInstalled } from "../support/installed-tests";

describeInstalled("CDK Terrain", () =>
  describeUpstream("cdktn", () => {
    test("deploys envs/aws.tfvars, which then plans empty, and destroys it", async () => {
      const variables = { ...(await valuesOf(shippedVariables("aws"))), enable_deletion_protection: false };
      const program = `import { App } from "cdktf";
import { createStack, defineEnvironment } from "cdktf-clusters";
const app = new App();
createStack(app, defineEnvironment("aws", ${JSON.stringify(variables)}));
app.synth();`;
      const env = { PATH: [newerNodeDir(), process.env.PATH].join(delimiter) };
      const cli = join(TERRAIN, "node_modules/.bin/cdktn");
      const rig = await AppRig.start({ program, project: TERRAIN, cli, env, talosVersion: "1.13.9" });
      try {
        const before = await inventory(rig.aws);
        expect((await rig.cdktf("deploy", "aws")).output).toContain("Apply complete!");
        expect(rig.stacks.aws!["//"].metadata.version).toBe("0.24.0");
        expect((await must(rig.kubectl(["get", "nodes", "--output", "name"]))).stdout.trim().split("\n")).toHaveLength(
          4,
        );
        expect(await rig.changes("aws")).toEqual([]);
        await rig.cdktf("destroy", "aws");
        expect(await inventory(rig.aws)).toEqual(before);
      } finally {
        await rig.stop();
      }
    });
  }),
);
