import { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import { App } from "cdktf";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { KubernetesObjects, type KubernetesObjectsProps } from "../../../lib/modules/addons/objects";
import { ClusterStack } from "../../../lib/terraform/stack";
import { folderWith } from "../../support/folders";

const note = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "note" }, data: { text: "${as typed}" } };

function synthesize(props: Partial<KubernetesObjectsProps> = {}) {
  const outdir = folderWith();
  const app = new App({ outdir });
  const stack = new ClusterStack(app, "own");
  new HelmProvider(stack, "helm");
  new KubernetesObjects(stack, "notes", { name: "notes", objects: { note }, ...props });
  app.synth();
  const dir = join(outdir, "stacks/own");
  return { outdir, dir, text: readFileSync(join(dir, "cdk.tf.json"), "utf8") };
}

test("the chart is written into the stack's folder, and named by a relative path", () => {
  const { outdir, dir, text } = synthesize();
  const { resource, locals } = JSON.parse(text);
  expect(readdirSync(join(dir, resource.helm_release.notes.chart), { recursive: true }).sort()).toEqual([
    "Chart.yaml",
    "templates",
    "templates/objects.yaml",
    "values.yaml",
  ]);
  expect(text).not.toContain(outdir);
  expect(locals.notes_objects.note.data.text).toBe("$${as typed}");
});

test("all wrong props are reported together", () => {
  expect(() => synthesize({ name: "Notes", objects: { "a.b": note }, sensitiveFields: { other: {} } })).toThrow(
    /name = "Notes".*\n.*"a\.b".*\n.*"other" is not among the objects/,
  );
});
