import { failureReason } from "../../../lib/cli/live/talos";
import { heldComponent, installerOf, runsWantedImage } from "../../../lib/cli/live/wanted";
import { schematicId } from "../../../lib/modules/talos/schematic";
import { connectionTo } from "../../support/connection";
import { AWS } from "../../support/variables";

test.each([
  [
    "WARNING: server version is older\nerror: 1 error occurred:\n\t* rpc error: code = Unavailable desc = refused\n\n",
    "error: refused",
  ],
  ["can't be applied in immediate mode\ndiff:\n-  token: SECRET", "can't be applied in immediate mode"],
  ["unknown keys found during decoding:\nmachine:\n  token: SECRET", "unknown keys found during decoding"],
  ["failed\n--- a/secret\n+++ b/secret\n+ SECRET", "failed"],
  ["", "talosctl failed and gave no reason"],
])("the reason in %j is %j", (stderr, reason) => expect(failureReason(stderr)).toBe(reason));

const NODE = { name: "cp-01", role: "control-plane" as const, address: "10.0.0.1" };
const [PLAIN, OFFICIAL, ISCSI] = [[], ["siderolabs/ecr-credential-provider"], ["siderolabs/iscsi-tools"]].map(
  (extensions) => schematicId({ extensions }),
);
const installer = (image: string) => ({ config_patches: [{ machine: { install: { image } } }] });

test.each([
  ["Sidero's AMI", {}, "1.12.11", OFFICIAL, true],
  ["an imported plain image", {}, "1.12.11", PLAIN, true],
  ["an image of no Factory", {}, "1.12.11", undefined, true],
  ["another version", {}, "1.12.10", OFFICIAL, false],
  ["an extension that the file lacks", {}, "1.12.11", ISCSI, false],
  ["the file's extension", { talos_extensions: ["siderolabs/iscsi-tools"] }, "1.12.11", ISCSI, true],
  ["a missing extension", { talos_extensions: ["siderolabs/iscsi-tools"] }, "1.12.11", undefined, false],
  ["a patch's schematic", installer(`mirror.example/installer/${ISCSI}:v1.12.11`), "1.12.11", ISCSI, true],
  ["not a patch's schematic", installer(`mirror.example/installer/${ISCSI}:v1.12.11`), "1.12.11", OFFICIAL, false],
  ["anything, under a stale patch", installer(`mirror.example/installer/${ISCSI}:v1.11.0`), "1.12.11", OFFICIAL, true],
])("a node with %s", (_, variables, version, schematic, isWanted) => {
  const facts = { version, schematic, unready: [], extensions: [], hasStagedConfig: false, images: {} };
  expect(runsWantedImage(connectionTo({ ...AWS, ...variables }), NODE, facts)).toBe(isWanted);
});

test("an upgrade installs the image of a patch", () => {
  expect(installerOf(connectionTo({ ...AWS, ...installer("mirror.example/installer:v1.12.11") }), NODE)).toBe(
    "mirror.example/installer:v1.12.11",
  );
});

test("only a patch of another version holds Kubernetes back", () => {
  const withKubelet = (tag: string) =>
    connectionTo({ ...AWS, worker_patches: [{ machine: { kubelet: { image: `mirror.example/kubelet:${tag}` } } }] });
  expect(heldComponent(withKubelet("v1.33.0"))).toContain("machine.kubelet.image is of Kubernetes 1.33.0");
  expect(heldComponent(withKubelet(`v${AWS.kubernetes_version}`))).toBeUndefined();
});
