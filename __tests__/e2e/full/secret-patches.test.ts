import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { filterValues } from "../../../lib/core/collections";
import { METAL, server } from "../../support/on-premises";
import { describeUpstream, readUpstream } from "../../support/upstream";
import { Rig, shippedVariables } from "../rig";
import { findProgram } from "../rig/programs";
import type { Values } from "../rig/stand-in/values";

// Talos quotes only the first seven characters of some values.
const SECRET = "hunter2";
const SMALL = { ...METAL, cni: "flannel", nodes: { "cp-01": server(31), "wn-01": server(34) } };
const CHECK = "data.talos_machine_configuration.talos_secret_patch_check";
const CONFIGS = "data.talos_machine_configuration.talos_node";

const instancesOf = (plan: Values, block: string): Values[] =>
  plan.prior_state.values.root_module.resources.flatMap(({ address, values }: Values) =>
    address.startsWith(block) ? [values] : [],
  );

const document = (kind: string, rest: string) => `apiVersion: v1alpha1\nkind: ${kind}\n${rest}\n`;
const login = (rest: string) => document("RegistryAuthConfig", `name: registry.example.com\nusername: me\n${rest}`);

const VALID = [
  `---\n# A comment.\n${login(`password: "${SECRET}: {\\"a\\"}, [b] \\\\"`)}--- # Another.\nmachine:\n  env: &env {PIN: ${SECRET}}\n`,
  `machine: {registries: {config: {"other.example.com:5000": {auth: {password: ${SECRET}, username: me}}}}}`,
  document("ExtensionServiceConfig", `name: tailscale\nenvironment: [TS_AUTHKEY=${SECRET}]`).replaceAll("\n", "\r\n"),
  document("KmsgLogConfig", `name: log\nurl: tcp://me:${SECRET}%2F@[fd00::1]:514/?a=b&c=d`),
  "machine:\n  time: {bootTimeout: 2m, disabled: false}\n  kubelet: {extraArgs: {v: '2'}}\n  env: {PIN: {$patch: delete}}\n",
];

const MISTAKES = [
  ["a mistyped key", login(`pasword: ${SECRET}`), "unknown keys found during decoding: pasword: null"],
  ["a mistyped key above the secret", `${login("")}---\nmachine:\n  envs:\n    PIN: ${SECRET}\n`, "envs"],
  ["a mistyped key in a list", `machine: {files: [{op: create, contents: ${SECRET}}]}`, "contents"],
  ["a key that has run into its value", `machine: {token:${SECRET}, env: {}}`, "unknown keys"],
  ["text in the place of a map", `machine: {registries: {config: {a: {auth: ${SECRET}}}}}`, "RegistryAuthConfig"],
  ["a URL that does not parse", document("KmsgLogConfig", `name: a\nurl: tcp://me:${SECRET}/@log`), "invalid port"],
  ["a value that reads as an alias", login(`password: *${SECRET}`), "Secret patch number 2 is not a YAML mapping"],
  ["a single word", SECRET, "Secret patch number 2 is not a YAML mapping"],
  ["an unclosed quote", login(`password: "${SECRET}`), "line"],
];

/** Where the schema differs from what Talos decodes. */
const SCHEMA_FAULTS = [
  [/^ {2}crt:/m, "  cert:"],
  [/KubeSpanEndpoints$/m, "KubeSpanEndpointsConfig"],
  [/(?<=acceptedCAs:\n) {4}/g, "  - "],
  [/endpoint: \{\}/g, "endpoint: https://example.com:6443"],
] as const;

/** Talos still takes these keys, which its schema leaves out. */
const DEPRECATED = `machine:
  network:
    interfaces:
      - {interface: wg0, wireguard: {privateKey: ${SECRET}, peers: [{publicKey: a, persistentKeepaliveInterval: 5s}]}}
      - {deviceSelector: {busPath: "0*"}, vlans: [{vlanId: 5, vip: {ip: 10.0.0.1, hcloud: {apiToken: ${SECRET}}}}]}
  registries: {config: {a: {tls: {ca: YQ==, clientIdentity: {crt: YQ==, key: YQ==}}}}, mirrors: {"*": {endpoints: [a]}}}
  systemDiskEncryption: {state: {provider: luks2, keys: [{slot: 0, static: {passphrase: ${SECRET}}}]}}
  disks: [{device: /dev/sdb, partitions: [{size: 1GB, mountpoint: /var/a}]}]
`;

/** One document of each kind, with every key that Talos's schema has. */
function everyKey(version: string) {
  const schema = JSON.parse(readUpstream(`talos-config-${version}/config.schema.json`));
  const example = (field: Values): unknown => {
    if (field.$ref) return example(schema.$defs[field.$ref.split("/").at(-1)]);
    if (field.enum) return field.enum[0];
    if (field.additionalProperties?.oneOf) return { key: SECRET };
    if (field.items) return [example(field.items)];
    const properties = Object.entries<Values>(field.properties ?? { ...field.patternProperties });
    const entries = properties.map(([key, inner]) => [field.properties ? key : "key", example(inner)]);
    return field.type === "object" ? Object.fromEntries(entries) : field.type ? SECRET : null;
  };
  const documents: string[] = schema.oneOf.map((kind: Values) => stringify(example(kind)));
  return documents.map((text) => SCHEMA_FAULTS.reduce((rest, [wrong, right]) => rest.replace(wrong, right), text));
}

describeUpstream("secret patches", () => {
  describe.each([
    ["v1.12.11", "terraform"],
    ["v1.13.9", "tofu"],
  ] as const)("on Talos %s with %s", (version, engine) => {
    let rig: Rig;
    const use = (patches: string[]) => (rig.env.TF_VAR_secret_config_patches = JSON.stringify(patches));
    beforeAll(async () => {
      const variables = JSON.stringify({ ...SMALL, talos_version: version });
      rig = await Rig.start({ name: "secrets", variables, engine });
    });
    afterAll(() => rig?.stop());

    async function expectQuietFailure(words: string) {
      // A change upstream must not put the check off until apply, as the configs are still read in the plan.
      const { error, output } = await rig.plan(["-replace=terraform_data.talos_secrets_contract"]);
      expect(output).not.toContain(SECRET);
      expect(error).toContain(words);
    }

    test("a mistyped key fails the first apply, which shows the key and not its value", async () => {
      use([login(`pasword: ${SECRET}`)]);
      const output = await rig.apply([`-target=${CONFIGS}`]).then(() => "applied", String);
      expect(output).toContain("pasword: null");
      expect(output).not.toContain(SECRET);
    });

    test("a stack that gives the provider the variable itself has the same configs, and prints a mistake", async () => {
      const configs = async () => {
        const { json } = await rig.plan([`-target=${CONFIGS}`]);
        return instancesOf(json, CONFIGS).map(({ machine_configuration }) => machine_configuration);
      };
      use(VALID);
      await rig.apply([`-target=${CONFIGS}`]);
      const checked = await configs();
      expect(checked).toEqual(Array(2).fill(expect.stringContaining(`TS_AUTHKEY=${SECRET}`)));

      const locals = { talos_secret_patches: "${var.secret_config_patches}" };
      rig.project.writeStackFile("direct_override.tf.json", { locals });
      try {
        expect(await configs()).toEqual(checked);
        use([login(`pasword: ${SECRET}`)]);
        expect((await rig.plan()).output).toContain(SECRET);
      } finally {
        rig.project.writeStackFile("direct_override.tf.json", {});
      }
    });

    // The stand-in for the provider runs talosctl 1.12, which knows no later key.
    const canDecode = version.startsWith("v1.12") || findProgram("terraform-provider-talos_v0.11.0");
    (canDecode ? test : test.skip)("the check takes every key that Talos has, and is given no value", async () => {
      const deletions = [
        "machine: {install: {disk: {$patch: delete}}, registries: {mirrors: {a: {$patch: delete}}}}",
        "machine: {network: {interfaces: [{interface: eth0, $patch: delete}]}}",
        document("HostnameConfig", "$patch: delete"),
      ];
      const documents = [...everyKey(version.replace(/\.\d+$/, "")), DEPRECATED];
      use([...documents, ...documents, ...deletions]);
      const { error, json } = await rig.plan([`-target=${CHECK}`]);
      expect(error).toBeUndefined();
      const values = instancesOf(json, CHECK)[0]!;
      expect(values.config_patches).toHaveLength(2 * documents.length + 2);
      expect(values.config_patches.join()).not.toContain(SECRET);
    });

    test.each(MISTAKES)("%s fails the plan, and is not printed", async (_, patch, words) => {
      use([VALID[0]!, patch]);
      await expectQuietFailure(words);
    });

    test("nor is a mistake in a patch that the provider reads from a file", async () => {
      writeFileSync(join(rig.project.stackDir, "secret.yaml"), login(`pasword: ${SECRET}`));
      use(["@secret.yaml"]);
      await expectQuietFailure("pasword");
    });

    test("nor is a patch that is given with no list around it", async () => {
      rig.env.TF_VAR_secret_config_patches = login(`password: ${SECRET}`);
      await expectQuietFailure("secret_config_patches");
    });
  });
});

describe("secret patches in Omni", () => {
  let rig: Rig;
  beforeAll(async () => {
    rig = await Rig.start({ name: "omni", variables: shippedVariables("omni") });
    // The sync alone, as it needs no machine to fail.
    const { variable, locals, resource } = rig.stack;
    const sync = structuredClone(resource.terraform_data.omni_cluster_sync);
    const alone = { ...sync, depends_on: [], provisioner: sync.provisioner.slice(-1) };
    rig.project.writeStackFile("rig_override.tf.json", {});
    rig.project.writeStackFile("cdk.tf.json", {
      variable: { secret_config_patches: variable.secret_config_patches },
      locals: filterValues(locals, (_, name) => name.startsWith("omni_cluster_masked")),
      resource: { terraform_data: { omni_cluster_sync: alone } },
    });
  });
  afterAll(() => rig?.stop());

  /** What the sync printed. Terraform's own error repeats the script. */
  async function failure(patch: string) {
    rig.omnictl.calls.splice(0);
    rig.env.TF_VAR_secret_config_patches = JSON.stringify([patch]);
    const output = await rig.apply().then(() => "applied", String);
    expect(output).not.toContain(SECRET);
    return output.slice(output.lastIndexOf("Output: ")).replace(/\s+/g, " ");
  }

  test.each([
    ["a mistyped key", login(`pasword: ${SECRET}`), "pasword: null"],
    ["a value that reads as an alias", login(`password: *${SECRET}`), "the fault is in the YAML"],
  ])("%s stops the sync, and is not printed", async (_, patch, words) => {
    expect(await failure(patch)).toContain(words);
    expect(rig.omnictl.calls.filter(({ line }) => !line.startsWith("cluster template validate"))).toEqual([]);
  });

  test("nor is a key that only the server refuses", async () => {
    const refusal = new Error(`unknown keys found during decoding:\npassword: ${SECRET}`);
    const sync = jest.spyOn(rig.omnictl.omni, "sync").mockRejectedValue(refusal);
    expect(await failure(login(`password: ${SECRET}`))).toContain("unknown keys found during decoding a patch.");
    expect(sync.mock.calls[0]![0].sets[0]!.patches.at(-1)!.inline).toBe(login(`password: ${SECRET}`));
  });
});
