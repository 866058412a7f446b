import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EKS } from "../../support/eks";
import { inventory, run, type Rig } from "../rig";
import { valuesOf } from "../rig/project";
import { CHECKOUT } from "../rig/tools";

/** For a cluster that Terraform has deployed. */
export function sweepRefuses(rig: () => Rig) {
  test("clusters sweep deletes nothing while it lives, given its own file or an EKS file of its name", async () => {
    const own = await valuesOf(rig().variables);
    const { cluster_name, region, availability_zones } = own;
    const before = await inventory(rig().aws);
    for (const variables of [own, { ...EKS, cluster_name, region, availability_zones }]) {
      const file = join(mkdtempSync(join(rig().project.dir, "sweep-")), "it.tfvars.json");
      writeFileSync(file, JSON.stringify(variables));
      const command = ["loader/clusters.js", "sweep", file, "--delete"];
      const { code, output } = await run(process.execPath, command, { cwd: CHECKOUT, env: rig().aws.env });
      expect([code, output]).toEqual([1, expect.stringMatching(`${cluster_name} still has .*so nothing was deleted`)]);
    }
    expect(await inventory(rig().aws)).toEqual(before);
  });
}
