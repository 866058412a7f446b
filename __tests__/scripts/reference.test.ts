import Ajv from "ajv";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { environmentFiles, stackNameOf } from "../../lib/config/load";
import { PLATFORMS } from "../../lib/config/platforms";
import { referenceFiles } from "../../scripts/reference";
import { AWS, ENVS, errors, shipped } from "../support/variables";

const files = referenceFiles();
const validate = new Ajv({ allowUnionTypes: true, strictTypes: false }).compile(
  JSON.parse(files["variables.schema.json"]!),
);

test.each(Object.keys(files))("%s is what `npm run generate` writes", (file) => {
  expect(readFileSync(join(__dirname, "../..", file), "utf8")).toBe(files[file]);
});

test.each(Object.entries(PLATFORMS))("the page lists each variable of %s once, and no other", (name, { variables }) => {
  const sections = files["docs/variables.md"]!.split(/^## /m).filter(
    (text) => text.startsWith("Every platform") || text.startsWith(`Platform \`${name}\``),
  );
  const listed = [...sections.join("").matchAll(/^\| `(\w+)` /gm)].map((match) => match[1]);
  expect(listed.sort()).toEqual(["platform", ...Object.keys(variables)].sort());
});

test("the page gives defaults and nested settings", () => {
  const page = files["docs/variables.md"];
  expect(page).toContain("| `cluster_name` | string | required |");
  expect(page).toContain("| `worker_pools.NAME.spot` | bool | `false` |");
  expect(page).toContain("| `addons.NAME.values` | map(any) |  |");
});

test.each(environmentFiles(ENVS).map(stackNameOf))("the JSON Schema accepts %s", async (name) => {
  validate({ $schema: "../variables.schema.json", "//": "A comment", ...(await shipped(name)) });
  expect(validate.errors).toBeNull();
});

test.each([
  [true, { worker_count: "2", enable_ssm: "true", tags: { team: 7, gone: null } }],
  [true, { platform: null, vpc_cidr: null, cni: null, addons: { cilium: { version: null } } }],
  [true, { config_patches: ["machine: {}", { machine: {} }] }],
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
