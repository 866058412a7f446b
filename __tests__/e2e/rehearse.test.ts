import { readFileSync } from "node:fs";
import { defineEnvironment } from "../../lib/environments/define";
import { describeUpstream } from "../support/upstream";
import { AWS, shipped } from "../support/variables";
import { checkPlanIsEmpty, must, provideImportedImages, Rig, run, shippedVariables, type Result } from "./rig";
import { causeOf } from "./rig/failure";
import { goProgramsFor } from "./rig/go-programs";
import { rehearse } from "./support/rehearse";

/** The lines between the failed step and the log's name, and the log. */
function ending({ code, output }: Result) {
  const [, cause, path] = /FAILED\n\n([^]*)\n\nThe full log is in (\S+)\n$/.exec(output) ?? [];
  expect({ code, output, path }).toEqual({ code: 1, output, path: expect.any(String) });
  return { cause: cause!.split("\n"), log: readFileSync(path!, "utf8") };
}

const reduced = (pending: Promise<unknown>) => pending.catch((error) => causeOf(error.message).split("\n"));

test.each([
  ["eks", []],
  ["metal", []],
  ["proxmox", ["terraform-provider-proxmox"]],
  ["af-south-1", ["aws-cloud-controller-manager"]],
  ["hybrid", ["terraform-provider-proxmox", "aws-cloud-controller-manager"]],
])("a rehearsal of %s installs %j", async (name, programs) => {
  expect(goProgramsFor(defineEnvironment(name, await shipped(name)))).toEqual(programs);
});

test("a bad variable ends with the product's message alone", async () => {
  const { code, output } = await rehearse("bad", { ...AWS, region: "Ireland" });
  expect(code).toBe(1);
  expect(output).toMatch(/^.*bad\.tfvars\.json.*region.*not an AWS region.*\n$/);
});

test("a plan that is not empty is reduced to its changes", async () => {
  const rig = await Rig.start({ name: "own", stack: { resource: { terraform_data: { a: {}, b: {} } } } });
  try {
    expect(await reduced(checkPlanIsEmpty(rig))).toEqual([
      "The plan is not empty:",
      "  terraform_data.a will be created",
      "  terraform_data.b will be created",
    ]);
  } finally {
    await rig.stop();
  }
});

test("a program's crash loses its stack trace", async () => {
  const cause = (await reduced(must(run(process.execPath, ["-e", "JSON.parse('{')"])))) as string[];
  expect(cause).toContainEqual(expect.stringMatching(/^SyntaxError: /));
  expect(cause.filter((line) => /^\s+at /.test(line))).toEqual([]);
});

describeUpstream("a rehearsal", () => {
  test("gives an error of the apply once, without the cdktf CLI's output around it", async () => {
    const env = { TF_CLI_ARGS_apply: "-target=terraform_data.fails" };
    const rig = await Rig.start({ name: "metal", variables: shippedVariables("metal"), env });
    try {
      const fails = { count: 3, provisioner: { "local-exec": { command: "echo no route; exit 3" } } };
      rig.project.writeStackFile("test.tf.json", { resource: { terraform_data: { fails } } });
      expect(await reduced(rig.deploy())).toEqual([
        "Error: local-exec provisioner error",
        "  in terraform_data.fails[0] and 2 more",
        "  Error running command 'echo no route; exit 3': exit status 3. Output: no route",
      ]);
    } finally {
      await rig.stop();
    }
  });

  test("folds the error that every node has, and keeps the whole output in a file", async () => {
    const variables = { ...(await shipped("af-south-1")), talos_ami: undefined, worker_count: 4 };
    const result = await rehearse("old-type", { ...variables, worker_instance_type: "m1.large" });
    expect(result.output).toMatch(/talos-v1\.13\.9-37656798\w+-amd64: assumed to be in the account/);
    const { cause, log } = ending(result);
    expect(cause).toEqual([
      "Error: Resource precondition failed",
      "  Node wn-01: EC2 does not offer m1.large in af-south-1a. Change the type or the zone.",
      "  Node wn-02: EC2 does not offer m1.large in af-south-1a. Change the type or the zone.",
      "  and 2 more of this kind",
    ]);
    expect(log).toContain("Node wn-04");
    expect(log).toContain("Initializing");
  });

  test("assumes the images of a hybrid file's pools, but not one that Sidero publishes", async () => {
    const pool = { instance_types: ["m7g.large"], min_size: 0, max_size: 2 };
    const worker_pools = { plain: pool, sandbox: { ...pool, talos_extensions: ["siderolabs/gvisor"] } };
    const variables = { ...(await shipped("hybrid")), talos_extensions: undefined, worker_pools };
    const rig = await Rig.start({ name: "hybrid", variables: JSON.stringify(variables) });
    try {
      const assumed = await provideImportedImages(rig);
      expect(assumed).toEqual([expect.stringMatching(/^talos-v1\.13\.9-(?!37656798)\w{64}-arm64$/)]);
      const targets = Object.keys(rig.stack.data.aws_ami_ids).map((id) => `-target=data.aws_ami_ids.${id}`);
      expect((await rig.plan(targets)).error).toBeUndefined();
    } finally {
      await rig.stop();
    }
  });
});
