import Ajv from "ajv";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { environmentFiles, stackNameOf } from "../lib/config/files";
import { parseVariables } from "../lib/config/read";
import { lineAt } from "../lib/config/structure";
import { jsonSchema } from "../scripts/reference/json-schema";
import { GENERATED } from "../scripts/reference/markdown";
import { ENVS, shipped, synth } from "./support/variables";

const ROOT = join(__dirname, "..");
const read = (file: string): string => readFileSync(join(ROOT, file), "utf8");
const filesUnder = (folder: string, extension: string): string[] =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(extension))
    .map((name) => join(folder, name))
    .sort();

const PAGES = ["README.md", "CONTRIBUTING.md", ...filesUnder("docs", ".md")].filter((page) =>
  existsSync(join(ROOT, page)),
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
  const markdown = read(page);
  const ofPage = SHIPPED.find((name) => `-${basename(page, ".md")}-`.includes(`-${name}-`)) ?? "aws";
  return [...markdown.matchAll(EXAMPLE)].map(({ 1: over = ofPage, 2: without = "", 4: text = "", index }) => ({
    place: `${page}:${lineAt(markdown, index)}`,
    over,
    without: without.split(/[, ]+/),
    text,
  }));
});

test("every hcl block of the manual is found", () => {
  const fences = PAGES.flatMap((page) => read(page).match(/```hcl/g) ?? []);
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
    const markdown = read(page);
    const VERBS =
      /talosctl [^`\n]*\b(etcd|reset|reboot|shutdown|bootstrap|kubeconfig|service|cp|get|upgrade --|upgrade-k8s)[^`\n]*/g;
    for (const { 0: command, index } of markdown.matchAll(VERBS)) {
      expect(command).toContain("--nodes");
      if (command.includes("--insecure")) continue;
      expect(markdown.slice(0, index)).toMatch(
        /export .*TALOSCONFIG=|npx clusters credentials|#point-the-tools-at-the-cluster/,
      );
    }
  },
);

const FENCED = /^( *)```(\w*)\n([^]*?)^\1```/gm;
const INLINE_CODE = /`([^`]+)`/g;

const proseOf = (page: string): string => read(page).replace(FENCED, "");

/** The anchors that GitHub gives a page's headings. A repeated one gets a number. */
function anchorsOf(page: string): string[] {
  const slugs = [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(({ 1: heading = "" }) =>
    heading
      .replace(/\[([^\]]*)\]\([^)]*\)/g, "$1")
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier > 0 ? `${slug}-${earlier}` : slug;
  });
}

function resolves(page: string, link: string): boolean {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  if (!existsSync(join(ROOT, target))) return false;
  return anchor === undefined || !target.endsWith(".md") || anchorsOf(target).includes(anchor);
}

test.each(PAGES)("each relative link in %s leads to a file and a heading", (page) => {
  const prose = proseOf(page).replace(INLINE_CODE, "");
  const links = [...prose.matchAll(/\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: (\S+)/gm)].map((match) => match[1] ?? match[2]!);
  expect(links.filter((link) => !/^[a-z]+:/.test(link) && !resolves(page, link))).toEqual([]);
});

/** Inline code is a command if it starts with one of these. A pattern for a name, such as `<cluster>-node`, is not. */
const COMMAND =
  /^(aws|az|cdktf|clusters|curl|export|git|helm|kubectl|npm|npx|omnictl|pveum|qm|talhelper|talosctl|terraform|tf|tofu|vcluster)\s/;
const PLACEHOLDER = /(?<!<)<[a-z]([\w -]*\w)?>/i;

test.each(PAGES)("the commands in %s have no placeholder", (page) => {
  const blocks = [...read(page).matchAll(FENCED)].filter(({ 2: language = "" }) => /^(sh|bash|shell)$/.test(language));
  const inline = [...proseOf(page).matchAll(INLINE_CODE)]
    .map((match) => match[1]!)
    .filter((code) => COMMAND.test(code));
  const commands = [...blocks.flatMap((block) => block[3]!.split("\n")), ...inline];
  expect(commands.filter((command) => PLACEHOLDER.test(command))).toEqual([]);
});

const LONGEST_ROW = 200;

/** What a reader sees of a table's row: no padding, link targets or markup. */
const textOfRow = (row: string): string =>
  row
    .replace(/\[([^\]]*)\]\([^)]*\)/g, "$1")
    .replace(/[`*]/g, "")
    .replace(/[|\s]+/g, " ")
    .trim();

test.each(PAGES.filter((page) => !read(page).startsWith(GENERATED)))("no table row in %s is too long", (page) => {
  const rows = (proseOf(page).match(/^ *\|.*$/gm) ?? []).filter((row) => /\w/.test(row));
  expect(rows.map(textOfRow).filter((text) => text.length > LONGEST_ROW)).toEqual([]);
});

describe("the page of errors", () => {
  /**
   * A heading quotes messages as code, with `...` for a part that varies. They are ours, unless
   * `<!-- printed by: PROGRAM -->` follows the heading.
   */
  const HEADING = /^### (.+)\n\n(<!-- printed by: .+ -->)?/gm;
  const ours = [...read("docs/errors.md").matchAll(HEADING)]
    .filter(({ 2: foreign }) => !foreign)
    .flatMap(({ 1: heading = "" }) => [...heading.matchAll(INLINE_CODE)].map((match) => match[1]!));

  // A long message is written as several strings with a plus between them.
  const sources = filesUnder("lib", ".ts").map((file) => read(file).replace(/["'`] \+\s+["'`]/g, ""));

  test("quotes messages of ours", () => expect(ours.length).toBeGreaterThan(0));

  test.each(ours)("quotes %j, which a source file still has", (message) => {
    const parts = message.split("...").map((part) => part.trim());
    expect(sources.some((source) => parts.every((part) => source.includes(part)))).toBe(true);
  });
});
