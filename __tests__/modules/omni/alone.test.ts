import { OmniClasses, type OmniClassesProps } from "../../../lib/modules/omni/classes";
import { OmniCluster, type OmniClusterProps } from "../../../lib/modules/omni/cluster";
import { Template } from "../../support/template";

const build = (classProps: Partial<OmniClassesProps> = {}, clusterProps: Partial<OmniClusterProps> = {}) =>
  Template.alone((stack) => {
    const classes = new OmniClasses(stack, "classes", {
      endpoint: "https://omni.corp.net",
      clusterName: "own",
      owner: "team",
      controlPlanes: { cluster: "own", role: "control" },
      workers: { small: { cluster: "own", role: "work" } },
      ...classProps,
    });
    const versions = { talosVersion: "1.12.11", kubernetesVersion: "1.34.1" };
    const sets = { controlPlane: { names: ["a"] }, workers: { small: {} } };
    new OmniCluster(stack, "cluster", { classes, ...versions, ...sets, ...clusterProps });
  });

test("the constructs work in a stack of the user's own", () => {
  expect(build().danglingReferences).toEqual([]);
});

test.each<[Partial<OmniClassesProps>, Partial<OmniClusterProps>, string]>([
  [{ workers: { small: { cluster: "own" } } }, {}, "workers.small: could take the machines of control-planes"],
  [{ controlPlanes: { role: null } }, {}, "controlPlanes: would match any machine"],
  [{ controlPlanes: { role: "a,b" } }, {}, 'controlPlanes.role = "a,b": use letters'],
  [{}, { workers: {} }, "workers: must have the names of the classes' workers: small"],
  [{}, { controlPlane: { names: [] } }, "controlPlane.names: list at least one"],
  [{}, { workers: { small: { patches: [[{ cluster: { id: "x" } }]] } } }, "remove cluster.id"],
])("%j with %j is refused", (classProps, clusterProps, message) => {
  expect(() => build(classProps, clusterProps)).toThrow(message);
});
