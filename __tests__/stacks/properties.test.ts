import fc from "fast-check";
import { describeEnvironment } from "../../lib/cli/describe";
import { environmentFiles, stackNameOf } from "../../lib/config/files";
import { isMap } from "../../lib/core/collections";
import { defineEnvironment } from "../../lib/environments/define";
import { fieldsOf } from "../../scripts/reference/fields";
import type { Template } from "../support/template";
import { ENVS, errors, shipped, synth } from "../support/variables";

const RUNS = Number(process.env.PROPERTY_RUNS ?? 6);

/** Lengths lean to the longest, where limits are met. */
const label = (longest: number) =>
  fc
    .tuple(
      fc.stringMatching(/^[a-z][a-z0-9]{1,5}(-[a-z0-9]{1,5})?$/),
      fc.constantFrom(0, longest / 2, longest, longest),
    )
    .map(([start, length]) => start.padEnd(length, "x"));

const awkward = fc.constantFrom("plain", "${1 + 1}", "%{ if x }", 'a "b" \\c', "on", "0755", "é $& $1");

const pool = fc.record(
  {
    instance_types: fc.constantFrom(["m6i.large"], ["m7g.xlarge"], ["m6i.xlarge", "m6a.xlarge"]),
    min_size: fc.constantFrom(0, 0, 1),
    max_size: fc.integer({ min: 1, max: 9 }),
    spot: fc.boolean(),
    labels: fc.dictionary(label(20), label(63), { maxKeys: 2, noNullPrototype: true }),
    taints: fc.subarray(["a=b:NoSchedule", "c:NoExecute"]),
    root_volume_size: fc.integer({ min: 40, max: 500 }),
  },
  { requiredKeys: ["instance_types", "min_size", "max_size"], noNullPrototype: true },
);

const VALUES: Record<string, fc.Arbitrary<unknown>> = {
  cluster_name: fc.oneof(label(24), label(32), label(40), label(63)),
  environment: fc.oneof(label(16), label(32), label(63)),
  tags: fc.dictionary(label(20), awkward, { maxKeys: 3, noNullPrototype: true }),
  worker_pools: fc.dictionary(fc.oneof(label(20), label(40), label(63)), pool, { maxKeys: 3, noNullPrototype: true }),
  control_plane_count: fc.constantFrom(1, 3, 5),
  worker_count: fc.integer({ min: 0, max: 12 }),
  worker_volume_size: fc.constantFrom(0, 80),
  control_plane_volume_size: fc.constantFrom(0, 30),
  talos_version: fc.constantFrom("1.12.11", "v1.13.0"),
  availability_zones: fc.shuffledSubarray(["eu-west-1a", "eu-west-1b", "eu-west-1c"], { minLength: 1 }),
  vpc_cidr: fc.constantFrom("10.8.0.0/16", "192.168.0.0/20"),
  remove_nodes: fc.constant(["wn-99", "wn-98/data"]),
  worker_patches: awkward.map((note) => [{ machine: { nodeAnnotations: { note, another: "x" } } }]),
  addons: awkward.map((note) => ({ cilium: { values: { podAnnotations: { note, another: "x" } } } })),
  backend: fc.constant({ s3: { bucket: "state", region: "eu-west-1" } }),
};

/** Edits of one variable each. Every switch and choice of the platform is among them, so a new one is tried too. */
function editsFor(platform: any) {
  const edits = Object.entries(fieldsOf(platform).properties!).flatMap(([name, field]) => {
    const choices = field.enum ?? (field.type === "boolean" ? [true, false] : undefined);
    const value = VALUES[name] ?? (choices && fc.constantFrom(...choices));
    return value
      ? [
          fc.option(
            value.map((each) => ({ [name]: each })),
            { freq: 3, nil: {} },
          ),
        ]
      : [];
  });
  return fc.tuple(...edits);
}

function reversed(value: any): any {
  if (Array.isArray(value)) return value.map(reversed);
  if (!isMap(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .reverse()
      .map(([key, item]) => [key, reversed(item)]),
  );
}

const LONGEST_NAMES: [type: string, attribute: string, longest: number][] = [
  ["aws_lb", "name", 32],
  ["aws_lb_target_group", "name", 32],
  ["aws_iam_role", "name", 64],
  ["aws_iam_policy", "name", 128],
  ["aws_iam_instance_profile", "name", 128],
  ["aws_sqs_queue", "name", 80],
  ["aws_launch_template", "name", 128],
  ["aws_autoscaling_group", "name", 255],
  ["aws_security_group", "name", 255],
  ["aws_cloudwatch_event_rule", "name", 64],
  ["aws_eks_cluster", "name", 100],
  ["aws_eks_node_group", "node_group_name", 63],
  ["helm_release", "name", 53],
];

const overlong = (template: Template) =>
  LONGEST_NAMES.flatMap(([type, attribute, longest]) =>
    template.all(type).flatMap((block) => {
      const keys = isMap(block.for_each) ? Object.keys(block.for_each) : [""];
      return keys.map((key) => block[attribute]?.replace("${each.key}", key)).filter((name) => name?.length > longest);
    }),
  );

test.each(environmentFiles(ENVS).map(stackNameOf))(
  "valid variations of %s give valid stacks",
  async (name) => {
    const base = await shipped(name);
    let changed = 0;
    const property = fc.property(editsFor(base.platform ?? "aws"), (edits) => {
      // An edit that would be refused is left out, so every case is valid. Refusing it must not crash either.
      const variables = edits.reduce(
        (sofar, edit) => (errors({ ...sofar, ...edit }).length ? sofar : { ...sofar, ...edit }),
        base,
      );
      changed += Object.keys(variables).filter((key) => variables[key] !== base[key]).length;
      const template = synth(variables);
      expect(template.danglingReferences).toEqual([]);
      expect(template.text).not.toMatch(/TfToken|\[object |undefined|NaN/);
      expect(overlong(template)).toEqual([]);
      expect(synth(reversed(variables)).text).toBe(template.text);
      expect(describeEnvironment(defineEnvironment(name, variables))).not.toMatch(
        /may be billed|undefined|NaN|place-1/,
      );
    });
    fc.assert(property, { seed: 20261225, numRuns: RUNS, endOnFailure: true });
    expect(changed).toBeGreaterThan(2 * RUNS);
  },
  RUNS * 30_000,
);
