import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { clone, clusters } from "../../support/cli";
import { folderWith } from "../../support/folders";
import { GOLDEN } from "../../support/golden";
import { ENVS } from "../../support/variables";

jest.setTimeout(300_000);

const COMPANY = join(GOLDEN, "envs/company-eks.tfvars");

test("the policy is JSON on standard output, and warnings go beside it", async () => {
  const { code, stdout, stderr } = await clusters(folderWith(), "policy", "aws", "--envs", ENVS);
  expect([code, JSON.parse(stdout).Version]).toEqual([0, "2012-10-17"]);
  expect(stderr).toContain("aws: permissions_boundary is not set, so whoever has this policy can create an admin");
  expect(stderr).toContain("add --out DIR to split it");
});

test("--out replaces the environment's earlier files, and no others", async () => {
  const dir = folderWith({ "iam/company-eks-9.json": "{}", "iam/company-eks-old-1.json": "{}" });
  expect(await clusters(dir, "policy", COMPANY, "--out", "iam")).toMatchObject({ code: 0, stderr: "" });
  const files = [1, 2, 3].map((number) => `company-eks-${number}.json`);
  expect(readdirSync(join(dir, "iam"))).toEqual([...files, "company-eks-old-1.json"]);
});

test("what cannot have a policy says why", async () => {
  const refusal = async (...args: string[]) => clusters(folderWith(), "policy", ...args, "--envs", ENVS);
  expect(await refusal("proxmox")).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(/no region/) });
  expect(await refusal("aws", "--key")).toMatchObject({ code: 1, stderr: expect.stringMatching(/no kms_key_arn/) });
});

test("a resource that the app adds is covered, or named", async () => {
  const dir = clone();
  const main = readFileSync(join(dir, "main.ts"), "utf8");
  const added = `for (const stack of app.node.children as any[]) {
    stack.addOverride("resource.aws_sqs_queue.mine", { name: "orders" });
    stack.addOverride("resource.aws_db_instance.mine", { engine: "postgres" });
  }
  app.synth()`;
  expect(main).toContain("app.synth()");
  writeFileSync(join(dir, "main.ts"), main.replace("app.synth()", added));
  const { stdout, stderr } = await clusters(dir, "policy", "eks");
  expect(stdout).toContain(":orders");
  expect(stderr).toContain("the policy does not cover aws_db_instance.mine");
});
