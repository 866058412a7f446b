import Ajv from "ajv";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { environmentFiles, stackNameOf } from "../lib/config/load";
import { parseVariables } from "../lib/config/read";
import { lineAt } from "../lib/config/structure";
import { jsonSchema } from "../scripts/reference/json-schema";
import { ENVS, shipped, synth } from "./support/variables";

const ROOT = join(__dirname, "..");
const PAGES = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith(".md") && existsSync(join(ROOT, page)),
);
const SHIPPED = environmentFiles(ENVS).map(stackNameOf);
const validate = new Ajv({ allowUnionTypes: true, strictTypes: false }).compile(
  JSON.parse(JSON.stringify(jsonSchema())),
);

/**
 * An example that sets `cluster_name` and `environment` is a whole file. Any other is laid over a shipped environment:
 * the one that `<!-- over: NAME -->` before the block names, else the one that the page is named for, else `aws`.
 * `<!-- over: aws without worker_count, worker_pools -->` takes variables out of it first, as `nodes` does the counts.
 */
const EXAMPLE = /(?:<!-- over: ([\w.-]+)(?: without ([\w, ]+))? -->\s*)?^( *)```hcl\n([^]*?)^\3```/gm;

const examples = PAGES.flatMap((page) => {
  const markdown = readFileSync(join(ROOT, page), "utf8");
  const ofPage = SHIPPED.find((name) => `-${basename(page, ".md")}-`.includes(`-${name}-`)) ?? "aws";
  return [...markdown.matchAll(EXAMPLE)].map(({ 1: over = ofPage, 2: without = "", 4: text = "", index }) => ({
    place: `${page}:${lineAt(markdown, index)}`,
    over,
    without: without.split(/[, ]+/),
    text,
  }));
});

test("every hcl block of the manual is found", () => {
  const fences = PAGES.flatMap((page) => readFileSync(join(ROOT, page), "utf8").match(/```hcl/g) ?? []);
  expect(fences.length).toBeGreaterThan(0);
  expect(examples).toHaveLength(fences.length);
});

test.each(examples)("the example at $place synthesizes", async ({ over, without, text }) => {
  const { raw = {}, problems } = await parseVariables(text, "hcl");
  expect(problems).toEqual([]);
  if (raw.nodes) without.push("control_plane_count", "worker_count");
  const base = raw.cluster_name && raw.environment ? {} : await shipped(over);
  const variables = { ...Object.fromEntries(Object.entries(base).filter(([name]) => !without.includes(name))), ...raw };
  expect(synth(variables).danglingReferences).toEqual([]);
  validate(variables);
  expect(validate.errors).toBeNull();
});

test.each(PAGES)(
  "each talosctl command in %s names its node, and comes after the cluster's own talosconfig",
  (page) => {
    const markdown = readFileSync(join(ROOT, page), "utf8");
    const VERBS =
      /talosctl [^`\n]*\b(etcd|reset|reboot|shutdown|bootstrap|kubeconfig|service|cp|get|upgrade --|upgrade-k8s)[^`\n]*/g;
    for (const { 0: command, index } of markdown.matchAll(VERBS)) {
      expect(command).toContain("--nodes");
      if (command.includes("--insecure")) continue;
      expect(markdown.slice(0, index)).toMatch(/export .*TALOSCONFIG=|#point-the-tools-at-the-cluster/);
    }
  },
);
