import fc from "fast-check";
import { parseValues } from "../../lib/config/yaml";
import { toYaml } from "../../lib/core/yaml";
import { AWS, errors, shipped, synth, warnings } from "../support/variables";

const cilium = (values: unknown) => ({ ...AWS, addons: { cilium: { values } } });

test.each<[string, (values: unknown) => Promise<object>]>([
  ["addons", async (values) => cilium(values)],
  ["eks_addons", async (values) => ({ ...(await shipped("eks")), eks_addons: { coredns: { values } } })],
  [
    "auto_nodes",
    async (values) => {
      const variables: any = await shipped("auto-nodes");
      variables.auto_nodes.activated = true;
      variables.auto_nodes.tenants["team-a"].values = values;
      return variables;
    },
  ],
])("in %s, text gives the output of the equal map", async (_, variables) => {
  const { text } = synth(await variables("zebra: {b: yes, a: [0644, '${x}']} # note\ngone:\n"));
  expect(text).toContain("zebra");
  expect(text).toBe(synth(await variables({ gone: null, zebra: { a: [420, "${x}"], b: true } })).text);
});

test.each<[string, unknown]>([
  ["[on, Off, y, NO, 'yes', !!str no, ~]", [true, false, true, false, "yes", "no", null]],
  ["[0644, 0o17, -0x1f, 0b11, 1_000, 089, 1e3, .5, 1.50]", [420, 15, -31, 3, 1000, 89, 1000, 0.5, 1.5]],
  ["[1:30, 2001-01-01, e5, ., 1.2.3, _1]", ["1:30", "2001-01-01", "e5", ".", "1.2.3", "_1"]],
  [
    "[&x {b: 1, c: 2}, {<<: *x, c: 3}]",
    [
      { b: 1, c: 2 },
      { b: 1, c: 3 },
    ],
  ],
  ["{on: 1, constructor: 2}", { true: 1, constructor: 2 }],
])("%s is read as Helm reads it", (text, a) => {
  expect(parseValues(`---\na: ${text}\n---\n`)).toEqual({ a });
});

test("text with only comments is an empty map", () => expect(parseValues("# a: 1\n")).toEqual({}));

test("what is written for Helm is read back the same", () => {
  const scalar = fc.oneof(fc.string(), fc.double({ noNaN: true, min: 1e-9, max: 1e15 }), fc.integer(), fc.boolean());
  fc.assert(
    fc.property(fc.array(scalar), (a) => expect(parseValues(toYaml({ a }))).toEqual({ a })),
    { seed: 1 },
  );
});

test.each([
  ["a: 1\nb: [hidden", "not valid YAML at its line 2"],
  ["hidden: 1\nhidden: 2", "line 2 (duplicate key)"],
  ["hidden.yaml", "not a YAML mapping"],
  ["a: hidden\n---\nb: 2", "several YAML documents"],
  ["a: &hidden {b: *hidden}", "aliases cannot be expanded"],
  ["a: *hidden", "aliases cannot be expanded"],
  ["a: !hidden b", "line 1 has a tag"],
  ["? [hidden]\n: b", "has a key that is no text"],
  ["__proto__: hidden", "reserved name"],
  ["hidden: .inf", "no finite number"],
  ["\nhidden: 12345678901234567890", "line 2 has more digits"],
  [`hidden: ${"[".repeat(40)}${"]".repeat(40)}`, "nested more than 32 deep"],
  [`hidden: ${"[".repeat(9000)}${"]".repeat(9000)}`, "nested too deep"],
])("bad text is refused, and not quoted (%#)", (text, message) => {
  const lines = errors(cilium(text));
  expect(lines).toEqual([expect.stringContaining(message)]);
  expect(lines[0]).toMatch(/^addons.cilium.values: (?!.*hidden)/);
});

test("a secret in text is refused and allowed as in a map", () => {
  const text = cilium("env:\n- {name: PAGE_TOKEN, value: first}");
  expect(errors(text)).toEqual(errors(cilium({ env: [{ name: "PAGE_TOKEN", value: "first" }] })));
  expect(errors(text)).toHaveLength(1);
  expect(warnings({ ...text, not_secrets: ["addons.cilium.values.env.PAGE_TOKEN"] })).toEqual([]);
});

test("a secret is found under many levels of YAML inside YAML", () => {
  const levels = Array.from({ length: 900 }, (_, depth) => `${" ".repeat(depth)}a: |\n`).join("");
  expect(errors(cilium({ a: `${levels}${" ".repeat(900)}password: made-up` }))).toEqual([
    expect.stringContaining("looks like a secret"),
  ]);
});
