import Ajv from "ajv";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { environmentFiles, stackNameOf } from "../../lib/config/files";
import { PLATFORMS } from "../../lib/platforms";
import { referenceFiles } from "../../scripts/reference";
import { AWS, ENVS, errors, shipped } from "../support/variables";

const files = referenceFiles();
const validate = new Ajv({ allowUnionTypes: true, strictTypes: false }).compile(
  JSON.parse(files["variables.schema.json"]!),
);

test.each(Object.keys(files))("%s is what `npm run generate` writes", (file) => {
  expect(readFileSync(join(__dirname, "../..", file), "utf8")).toBe(files[file]);
});

const index = files["docs/variables.md"]!;

test("docs/variables has a page for each platform and no other, and the index links to each", () => {
  const pages = Object.keys(PLATFORMS).map((name) => `${name}.md`);
  expect(readdirSync(join(__dirname, "../../docs/variables")).sort()).toEqual(pages.sort());
  for (const page of pages) expect(index).toContain(`](variables/${page})`);
});

test.each(Object.entries(PLATFORMS))(
  "the index and the page of %s list each of its variables once, and no other",
  (name, { variables }) => {
    const text = index + files[`docs/variables/${name}.md`];
    const listed = [...text.matchAll(/^\| `(\w+)` /gm)].map((match) => match[1]);
    expect(listed.sort()).toEqual(["platform", "extends", ...Object.keys(variables)].sort());
  },
);

test("the pages give defaults and nested settings", () => {
  expect(index).toContain("| `cluster_name` | string | required |");
  expect(files["docs/variables/aws.md"]).toContain("| `worker_pools.NAME.spot` | bool | `false` |");
  expect(files["docs/variables/aws.md"]).toContain("| `addons.NAME.values` | map(any) or string |  |");
});

test.each(environmentFiles(ENVS).map(stackNameOf))("the JSON Schema accepts %s", async (name) => {
  validate({ $schema: "../variables.schema.json", "//": "A comment", ...(await shipped(name)) });
  expect(validate.errors).toBeNull();
});

test.each([
  [true, { worker_count: "2", enable_ssm: "true", tags: { team: 7, gone: null } }],
  [true, { platform: null, vpc_cidr: null, cni: null, addons: { cilium: { version: null } } }],
  [true, { config_patches: ["machine: {}", { machine: {} }] }],
  [true, { addons: { cilium: { values: "debug: {}" } } }],
  [false, { nodes: { a: {} } }],
  [false, { nodes: { a: { role: null } } }],
  [false, { worker_cuont: 2 }],
  [false, { worker_count: "many" }],
  [false, { enable_ssm: "yes" }],
  [false, { cni: "weave" }],
  [false, { platform: "gcp" }],
  [false, { region: undefined }],
  [false, { region: null }],
  [false, { addons: { cilium: { verison: "1.2.3" } } }],
])("the JSON Schema and synth both answer %s to %j", (accepted, edit) => {
  const variables = JSON.parse(JSON.stringify({ ...AWS, ...edit }));
  expect([validate(variables), errors(variables).length === 0]).toEqual([accepted, accepted]);
});

test.each([
  [true, {}],
  [true, { region: null, worker_pools: { general: { max_size: 9 } } }],
  [true, { proxmox_node: "pve" }],
  [true, { platform: "metal", nodes: { a: { role: "worker" } } }],
  [false, { platform: "eks", proxmox_node: "pve" }],
  [false, { worker_cuont: 2 }],
  [false, { extends: "common/a.tfvars" }],
])("in a file that extends another, the JSON Schema answers %s to %j", (accepted, variables) => {
  expect(validate({ extends: ["common/a.tfvars"], ...variables })).toBe(accepted);
});
