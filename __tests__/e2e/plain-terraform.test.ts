import { cpSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "../support/folders";
import { describeUpstream } from "../support/upstream";
import { run, shippedVariables } from "./rig";
import { Eks } from "./rig/aws/eks/eks";
import { localCharts, stackOverrides } from "./rig/kubernetes/charts";
import { Project, valuesOf } from "./rig/project";
import { Services } from "./rig/services";
import { Terraform } from "./rig/terraform";
import { toolsDir } from "./rig/tools";

const ENGINES = ["terraform", "tofu"] as const;

describeUpstream("output that is copied out of its project", () => {
  test.each([
    ["eks", "helm_release.node_pool_general"],
    ["metal", "talos_machine_configuration_apply."],
  ])("%s plans with terraform and tofu, with no Node on the PATH", async (name, address) => {
    const [scratch, bin, stackDir] = [folderWith(), folderWith(), join(folderWith(), "gitops/clusters", name)];
    const project = new Project(folderWith(), name);
    project.writeVariables(shippedVariables(name));
    const { stack } = await project.synth();
    cpSync(project.stackDir, stackDir, { recursive: true });
    rmSync(project.dir, { recursive: true });

    // No chart repository can be reached from here. The chart that synth wrote is used as it was copied.
    const override = { resource: stackOverrides(stack, localCharts(stack, scratch), "").resource };
    writeFileSync(join(stackDir, "rig_override.tf.json"), JSON.stringify(override));
    for (const engine of ENGINES) symlinkSync(join(toolsDir(), "bin", engine), join(bin, engine));
    expect((await run("/bin/sh", ["-c", "command -v node"], { env: { PATH: bin } })).ok).toBe(false);

    const services = new Services(scratch, []);
    try {
      await services.provide(stack, await valuesOf(shippedVariables(name)));
      const eks = stack.resource.aws_eks_cluster && new Eks(scratch, services.moto!, services.kubernetes);
      const env = { ...services.env, ...eks?.env, PATH: bin };
      const cli = new Terraform(stackDir, scratch, () => ({ env, settings: {} }));
      const [terraform, tofu] = [await cli.plan("terraform", []), await cli.plan("tofu", [])];
      expect([terraform.error, tofu.error]).toEqual([undefined, undefined]);
      expect(Object.keys(terraform.changes)).toContainEqual(expect.stringContaining(address));
      expect(tofu.changes).toEqual(terraform.changes);
    } finally {
      await services.stop();
    }
  });
});
