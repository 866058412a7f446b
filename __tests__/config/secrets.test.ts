import fc from "fast-check";
import { parse, stringify } from "yaml";
import { findSecrets } from "../../lib/features/secrets/find";
import { METAL, PROXMOX } from "../support/on-premises";
import { describeUpstream, readUpstream } from "../support/upstream";
import { AWS, errors, shipped, synth, warnings } from "../support/variables";

const SECRET = "hunter2";
const RANDOM = "q7Zk2Xv9Lm4Tb8Rw1Nc6Hy3J";

const inValues = (values: unknown) => ({ ...AWS, addons: { cilium: { values: { extra: values } } } });
const inFile = (content: string, path = "/var/etc/app.conf") => ({
  ...AWS,
  config_patches: [stringify({ machine: { files: [{ op: "create", path, content }] } })],
});

function expectRefusal(variables: object, advice = "") {
  const found = errors(variables);
  expect(found.length).toBeGreaterThan(0);
  for (const line of found) {
    expect(line).toContain("looks like a secret");
    expect(line).toContain(advice);
    for (const secret of [SECRET, RANDOM]) expect(line).not.toContain(secret);
  }
  return found;
}

const TEXTS = [
  `TS_AUTHKEY=${SECRET}`,
  `export DB_PASS='${SECRET}'`,
  `PGPASSWORD=${SECRET} psql`,
  `--oidc-client-secret=${SECRET}`,
  `run --api-key ${SECRET} --verbose`,
  `--set=auth.password=${SECRET}`,
  `-Djavax.net.ssl.keyStorePassword=${SECRET}`,
  `[auth]\n  password = "${SECRET}"\n`,
  `[default]\naws_secret_access_key = ${SECRET}\n`,
  `Server=db;User Id=sa;Password=${SECRET};`,
  `db:\n  password: ${SECRET}\n`,
  `a: 1\n---\ntoken: ${SECRET}\n`,
  `a: 1 # password: ${SECRET}\n`,
  `{{ if .x }}\npassword: ${SECRET}\n{{ end }}`,
  `a: 1\na: 2\ntoken: ${SECRET}`,
  `{"db":{"password":"${SECRET}"}}`,
  `curl -d '{"token":"${SECRET}"}' example.com`,
  `{"auths":{"registry.example.com":{"auth":"${SECRET}"}}}`,
  `<password>${SECRET}</password>`,
  `https://me:${SECRET}@example.com`,
  `https://me:a/${SECRET}@example.com`,
  `redis://:${SECRET}@cache:6379`,
  `https://${RANDOM}@example.com/repo.git`,
  `me:${SECRET}@tcp(db:3306)/app`,
  `me:${SECRET}@proxy.example.com:3128`,
  `https://example.com/?a=b&access_token=${SECRET}`,
  `https://example.com/blob?sv=1&sig=${RANDOM}`,
  `siderolink.api=https://omni.example.com?jointoken=${SECRET}`,
  `Authorization: Bearer ${SECRET}`,
  `curl -H "X-Api-Key: ${SECRET}" example.com`,
  `curl -s -u me:${SECRET} example.com`,
  `machine example.com login me password ${SECRET}`,
  `ghp_${RANDOM}`,
  `me@pve!deploy=0badc0de-${SECRET}`,
  `https://hooks.slack.com/services/T0/B0/${RANDOM}`,
  `-----BEGIN PGP PRIVATE KEY BLOCK-----\n${SECRET}`,
  btoa(`password: ${SECRET}`),
  `file: !!binary ${btoa(`password: ${SECRET}`)}`,
];

const STRUCTURES = [
  [{ name: "DB_PASSWORD", value: SECRET }],
  [{ key: "apiToken", value: SECRET }],
  [{ name: "PIN_PASSWORD", value: 123456 }],
  ["--password", SECRET],
  { password: { value: SECRET } },
  { password: [SECRET] },
  { presharedKey: SECRET },
  { secretKey: SECRET },
  { existingSecretKey: RANDOM },
  { existingSecret: "db", password: SECRET },
  { secret: `${SECRET}!` },
  { key: RANDOM },
  { podAnnotations: { "example.com/token": RANDOM } },
  { [`PASSWORD=${SECRET}`]: true },
  { kind: "Secret", stringData: { anything: SECRET } },
];

describe("a secret is refused, and not echoed", () => {
  test.each(TEXTS)("in the text %j", (text) => {
    expectRefusal(inValues([text]), "a Kubernetes Secret");
    expectRefusal(inFile(text), "TF_VAR_secret_config_patches");
  });

  test.each(STRUCTURES.map((structure) => [structure]))("in %j", (structure) => {
    expectRefusal(inValues(structure));
    expectRefusal(inFile(stringify(structure)));
  });

  test("in a file that is named for it", () => {
    expectRefusal(inFile(SECRET, "/var/etc/password"));
  });

  test("however deep it is wrapped", () => {
    const wrappers = [
      (value: unknown) => stringify({ config: value }),
      (value: unknown) => JSON.stringify([value]),
      (value: unknown) => btoa(JSON.stringify({ config: value })),
      (value: unknown) => [{ name: "CONFIG", value }],
    ];
    const secret = fc.constantFrom<unknown>(...TEXTS, ...STRUCTURES);
    const wrapping = fc.array(fc.constantFrom(...wrappers), { maxLength: 4 });
    const isRefused = fc.property(secret, wrapping, (value, wraps) => {
      expectRefusal(inValues(wraps.reduce((inner, wrap) => wrap(inner), value)));
    });
    fc.assert(isRefused, { seed: 1, numRuns: 200 });
  });
});

test("the refusal says where the secret is, and where it belongs", () => {
  const patch = `apiVersion: v1alpha1\nkind: ExtensionServiceConfig\nname: tailscale\nenvironment:\n  - TS_AUTHKEY=${SECRET}\n`;
  expect(errors({ ...PROXMOX, config_patches: ["machine: {}", patch] })).toEqual([
    "config_patches[1]: looks like a secret, and would be committed with this file; pass this patch in " +
      'TF_VAR_secret_config_patches. If it is no secret, add "config_patches.environment.TS_AUTHKEY" to not_secrets',
  ]);
});

test("each variable has advice that works for it", async () => {
  const [text, url] = [`password=${SECRET}`, `https://me:${SECRET}@example.com/a`];
  const patches = [{ machine: { env: { https_proxy: url } } }];
  const [eks, autoNodes] = [await shipped("eks"), await shipped("auto-nodes")];
  const withAutoNodes = (settings: object) => ({ ...autoNodes, auto_nodes: settings });
  const cases: [object, string][] = [
    [{ ...AWS, worker_patches: patches }, "both roles"],
    [{ ...AWS, talos_management: "manual", config_patches: patches }, "your own copy of talconfig.yaml"],
    [{ ...AWS, addons: { cilium: { repository: url } } }, "helm registry login"],
    [{ ...AWS, tags: { note: text } }, "remove it"],
    [{ ...AWS, project: text }, "remove it"],
    [{ ...eks, eks_addons: { "vpc-cni": { values: { env: { HTTPS_PROXY: url } } } } }, "a Kubernetes Secret"],
    [withAutoNodes({ tenants: { a: { values: { store: { dataSource: url } } } } }), "a Kubernetes Secret"],
    [withAutoNodes({ providers: { a: { properties: { userData: text } } } }), "credentials_secret"],
    [withAutoNodes({ providers: { a: { templates: { repository: url } } } }), "templates.login"],
    [{ ...METAL, pxe: { server_address: "192.168.30.2", mirror_url: url } }, "needs no login"],
    [{ ...PROXMOX, proxmox_endpoint: url }, "TF_VAR_proxmox_api_token"],
  ];
  for (const [variables, advice] of cases) {
    const found = errors(variables);
    expect(found.filter((line) => line.includes("looks like a secret"))).toEqual([expect.stringContaining(advice)]);
    expect(found.join()).not.toContain(SECRET);
  }
});

test.each<unknown>([
  { existingSecretKey: "password" },
  { existingSecretPasswordKey: "db-pw" },
  { secretName: "db", secretKey: "pw" },
  { passwordSecretKey: "pw" },
  { secretKeys: { adminPassword: "admin-pw" } },
  { existingSecret: { name: "aws", accessKey: "ID", secretKey: "SECRET" } },
  { secretKey: "AWS_SECRET_ACCESS_KEY" },
  { secret: "hubble-tls", tlsSecret: "kube-system/tls", imagePullSecrets: ["regcred"] },
  { env: [{ name: "DB_PASSWORD", valueFrom: { secretKeyRef: { name: "db", key: "password" } } }] },
  { env: [{ name: "TOKEN_FILE", value: "/var/run/token" }] },
  { args: ["--password=$(DB_PASSWORD)", "--token", "/var/run/secrets/token", "--use-token", "--token-ttl=1h"] },
  { args: ["--enable-bootstrap-token-auth=true", "--tls-private-key=/etc/tls/tls.key", "--secret=ca"] },
  { password: "{{ .Values.password }}", token: "${TOKEN}", apiKey: "" },
  { url: "postgres://app:$(PASSWORD)@db/app", repository: "ssh://git@example.com:22/a" },
  { image: `registry.example.com:5000/app:1.2@sha256:${"0a".repeat(32)}`, short: `app:1@sha256:${"0a".repeat(32)}` },
  { example: "mysql://username:password@tcp(hostname:3306)/db" },
  { chart: "oci://registry.example.com:5000/app@sha256:0a", user: "oidc:alice@example.com" },
  { tolerations: [{ key: "token", value: "blue", effect: "NoSchedule" }], taint: "token=blue:NoSchedule" },
  { nodeSelector: { token: "blue" }, podAnnotations: { "checksum/secret": "0a".repeat(32) } },
  { publicKey: RANDOM, topologyKey: "topology.kubernetes.io/zone", httpTokens: "required" },
  { encryptionKey: "arn:aws:kms:eu-west-1:111111111111:key/1", note: "Rotate the token: see the runbook" },
  { ca: btoa(`-----BEGIN CERTIFICATE-----\n${RANDOM}`) },
  { kind: "Secret", stringData: { url: "https://example.com/repo.git", type: "git" } },
  { script: 'curl -H "Authorization: Bearer $TOKEN" x\nTOKEN=$(cat /var/run/token)\n[ "$token" == x ]' },
])("%j is no secret", (values) => {
  expect(errors(inValues(values))).toEqual([]);
  expect(errors(inFile(stringify(values)))).toEqual([]);
});

test("a state's key is no secret, even with a generated id in it", () => {
  expect(errors({ ...AWS, backend: { s3: { bucket: "state", key: `${RANDOM}/state` } } })).toEqual([]);
});

describe("not_secrets", () => {
  const patch = (...entries: string[]) => stringify({ machine: { install: { extraKernelArgs: entries } } });
  const not_secrets = ["config_patches.machine.install.extraKernelArgs.page_token"];

  test.each<unknown>([...TEXTS, ...STRUCTURES].map((value) => [value]))(
    "lets %j through as its refusal says",
    (value) => {
      const named = errors(inValues(value)).map((line) => JSON.parse(/add (".*") to not_secrets$/.exec(line)![1]!));
      expect(warnings({ ...inValues(value), not_secrets: named })).toEqual([]);
    },
  );

  test("holds when lists are reordered, and changes no output", () => {
    const config_patches = ["machine: {}", patch("quiet", "page_token=first")];
    expect(JSON.stringify(synth({ ...AWS, config_patches, not_secrets }))).toContain("page_token=first");
    expect(synth({ ...AWS, not_secrets })).toEqual(synth(AWS));
  });

  test("does not cover a secret beside or below what it names", () => {
    const config_patches = [patch("page_token=first", `api_token=${SECRET}`)];
    const found = expectRefusal({ ...AWS, config_patches, not_secrets: [...not_secrets, "config_patches"] });
    expect(found).toEqual([expect.stringContaining("extraKernelArgs.api_token")]);
  });

  test("warns of an entry that is not needed", () => {
    expect(warnings({ ...AWS, not_secrets })).toEqual([expect.stringMatching(/^not_secrets\[0\].*remove this/)]);
  });
});

describeUpstream("the charts' own values", () => {
  test.each([
    "aws-cloud-controller-manager",
    "aws-ebs-csi-driver",
    "aws-load-balancer-controller",
    "aws-node-termination-handler",
    "cilium",
    "cluster-autoscaler",
    "cluster-proportional-autoscaler",
    "karpenter",
    "vcluster",
  ])("of %s hold no secret", (chart) => {
    expect(findSecrets({ values: parse(readUpstream(`${chart}/values.yaml`)) })).toEqual([]);
  });

  test("of vcluster-platform hold only its default password", () => {
    const found = findSecrets({ values: parse(readUpstream("vcluster-platform/values.yaml")) });
    expect(found.map(({ path }) => path)).toEqual([["values", "admin", "password"]]);
  });
});
