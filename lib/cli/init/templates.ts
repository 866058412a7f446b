const APP_COMMAND = "node --require cdktf-clusters/register main.ts";

export const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

export const TEMPLATES: Readonly<Record<string, string>> = {
  // Without a projectId, cdktf would write a generated one into this file.
  "cdktf.json": json({
    language: "typescript",
    app: APP_COMMAND,
    projectId: "cdktf-clusters",
    sendCrashReports: false,
  }),

  "tsconfig.json": json({
    compilerOptions: {
      target: "ES2023",
      module: "Node16",
      strict: true,
      isolatedModules: true,
      skipLibCheck: true,
      noEmit: true,
      types: ["node", "jest"],
    },
    include: ["*.ts", "__tests__"],
  }),

  "jest.config.js": `module.exports = {
  roots: ["<rootDir>/__tests__"],
  testTimeout: 60_000,
  transform: { "\\\\.ts$": ["@swc/jest", { jsc: { target: "es2022" } }] },
};
`,

  "main.ts": `import { App } from "cdktf";
import { loadEnvironments, printWarnings, runReportingErrors } from "cdktf-clusters";
import { addStacks } from "./stacks";

runReportingErrors(async () => {
  const environments = await loadEnvironments();
  printWarnings(environments);
  const app = new App({ stackTraces: false });
  addStacks(app, environments);
  app.synth();
});
`,

  "stacks.ts": `import type { App, TerraformStack } from "cdktf";
import { createStack, type Environment } from "cdktf-clusters";

/** One stack for each file in envs/. Add resources and stacks of your own here, where the snapshot test sees them. */
export function addStacks(app: App, environments: readonly Environment[]): TerraformStack[] {
  return environments.map((environment) => createStack(app, environment));
}
`,

  "__tests__/stacks.test.ts": `import { Testing } from "cdktf";
import { loadEnvironments } from "cdktf-clusters";
import { addStacks } from "../stacks";

// After a change that you meant, run: npm test -- -u
test("the stacks match their snapshots", async () => {
  for (const stack of addStacks(Testing.app(), await loadEnvironments())) {
    expect(JSON.parse(Testing.synth(stack, true))).toMatchSnapshot(stack.node.id);
  }
});
`,

  ".gitignore": `node_modules/
cdktf.log
# State, plans and these files hold the cluster's keys.
*.tfstate
*.tfstate.*
*tfplan*
.terraform/
kubeconfig
talosconfig
secrets.yaml
db.snapshot
# Of cdktf.out, only what synth writes for a stack and its lock file are committed.
/cdktf.out/*
!/cdktf.out/stacks/
/cdktf.out/stacks/*/*
!/cdktf.out/stacks/*/cdk.tf.json
!/cdktf.out/stacks/*/.terraform.lock.hcl
!/cdktf.out/stacks/*/assets/
!/cdktf.out/stacks/*/charts/
!/cdktf.out/stacks/*/files/
`,

  ".github/workflows/clusters.yml": `name: clusters

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      - run: npm ci
      - run: npm run typecheck
      - run: npx jest --ci
      - name: The committed stacks are up to date
        run: npm run check
      - name: Talos accepts every machine config
        run: |
          # Each Talos version in envs/ is validated best by its own talosctl. This takes the newest of them.
          version=$(grep -rhoP 'talos_version"?\\s*[=:]\\s*"v?\\K[0-9.]+' envs | sort -V | tail -n 1 || true)
          if [ -n "$version" ]; then
            curl --fail --silent --show-error --location --create-dirs --output "$RUNNER_TEMP/bin/talosctl" \\
              "https://github.com/siderolabs/talos/releases/download/v$version/talosctl-linux-amd64"
            chmod +x "$RUNNER_TEMP/bin/talosctl"
          fi
          PATH="$RUNNER_TEMP/bin:$PATH" npx clusters check
      - name: Terraform accepts them
        run: |
          for stack in cdktf.out/stacks/*/; do
            terraform -chdir="$stack" init -backend=false -input=false
            terraform -chdir="$stack" validate
          done
`,
};
