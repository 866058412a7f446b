import { jumpProblems } from "../../../lib/cli/upgrade/jumps";
import { kubeletImage } from "../../../lib/cli/upgrade/kubernetes";

const RUNNING = { talos: ["1.12.11"], components: ["1.34.1"], kubelets: ["1.34.1"] };

test.each([
  [{}, "1.13.9", "1.35.2", []],
  [{}, "1.12.4", "1.34.0", []],
  [{ talos: ["1.12.11", "1.13.9"], components: ["1.34.1", "1.35.2"] }, "1.13.9", "1.35.2", []],
  [{ talos: ["1.11.6"] }, "1.13.9", "1.34.1", ["set talos_version to a release of 1.12 first"]],
  [{ talos: ["1.12.11", "1.13.9"] }, "1.12.11", "1.34.1", ["Talos 1.13 runs, and cannot go back to 1.12"]],
  [{}, "1.13.9", "1.36.1", ["set kubernetes_version to a release of 1.35 first"]],
  [{ components: ["1.34.1", "1.35.2"] }, "1.12.11", "1.34.1", ["Kubernetes 1.35 runs, and cannot go back"]],
  [{ components: ["1.30.4"], kubelets: ["1.30.4"] }, "1.13.9", "1.31.0", ["Talos 1.13 does not run Kubernetes 1.30"]],
  [{ kubelets: ["1.31.2", "1.34.1"] }, "1.12.11", "1.35.2", ["some kubelets are of 1.31"]],
])("from %j to Talos %s and Kubernetes %s: %j", (running, talos, kubernetes, problems) => {
  expect(jumpProblems({ ...RUNNING, ...running }, { talos, kubernetes })).toEqual(
    problems.map((text) => expect.stringContaining(text)),
  );
});

test.each([
  [undefined, "ghcr.io/siderolabs/kubelet:v1.35.2"],
  ["mirror.example:5000/kubelet:v1.34.1-slim", "mirror.example:5000/kubelet:v1.35.2-slim"],
  ["ghcr.io/siderolabs/kubelet:v1.34.1-fat@sha256:0123", "ghcr.io/siderolabs/kubelet:v1.35.2-fat"],
])("the kubelet %s becomes %s", (running, wanted) => expect(kubeletImage(running, "1.35.2")).toBe(wanted));
