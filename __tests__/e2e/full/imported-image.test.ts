import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MIB, rawDisk, xz } from "../../support/disks";
import { describeUpstream } from "../../support/upstream";
import { Factory } from "../image-factory";
import { startImport, strictEbs } from "../image-world";
import { must, Rig, shippedVariables } from "../rig";

describeUpstream("af-south-1 with no talos_ami", () => {
  let rig: Rig;
  let factory: Factory;
  const envs = mkdtempSync(join(tmpdir(), "envs-"));

  /** Gives the ids of the images that it made. */
  async function importFor(fileName: string) {
    writeFileSync(join(envs, fileName), rig.variables);
    const { stdout } = await must(startImport(rig, factory.url, [join(envs, fileName)]).done);
    return [...stdout.matchAll(/: imported as (ami-\w+)/g)].map((match) => match[1]);
  }

  beforeAll(async () => {
    factory = await new Factory(xz(rawDisk(MIB))).start();
    rig = await Rig.start({
      name: "cape-town",
      variables: shippedVariables("af-south-1").replace(/^talos_ami.*\n/m, ""),
    });
    rig.aws.shims.unshift(strictEbs());
  });
  afterAll(async () => {
    factory?.stop();
    await rig?.stop();
  });

  test("the plan names the command, and after it the nodes boot the imported image", async () => {
    const { error } = await rig.plan();
    expect(error).toContain("talos-v1.13.9-af-south-1-amd64");
    expect(error).toContain("npx clusters image import cape-town");

    const [ami] = await importFor("cape-town.tfvars");
    await rig.apply();
    const launched = rig.aws.requests.filter(({ action }) => action === "RunInstances");
    expect(launched.map(({ params }) => params.ImageId)).toEqual([ami, ami]);
    expect((await rig.outputs()).talos_ami_id).toBe(ami);
  });

  test("a pool with extensions does not take the plain image, but its own", async () => {
    const pool = { instance_types: ["m6i.large"], min_size: 0, max_size: 2, talos_extensions: ["siderolabs/gvisor"] };
    await rig.edit({ worker_pools: { sandbox: pool } });
    expect((await rig.plan()).error).toContain("No amd64 image with siderolabs/gvisor has been imported");

    const made = await importFor("cape-town.tfvars.json");
    const { stdout } = await must(rig.terraform(["plan", "-no-color"]));
    expect([...stdout.matchAll(/\+ image_id += "(ami-\w+)"/g)].map((match) => match[1])).toEqual(made);
    expect(made).toHaveLength(1);
  });
});
