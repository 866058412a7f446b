import { remainingEdit } from "../../../lib/cli/node/edits";
import { parseVariables } from "../../../lib/config/read";
import { connectionTo } from "../../support/connection";
import { AWS, synth } from "../../support/variables";

const COUNTED = { ...AWS, control_plane_count: 3, worker_count: 3, remove_nodes: ["wn-09"] };
const worker = (name: string) => ({ name, role: "worker" as const, address: "10.0.0.1" });

test.each([
  ["wn-03", "set:"],
  ["wn-01", "replace control_plane_count and worker_count with:"],
])("the edit that removes %s from a count keeps every other node as it is", async (name, instruction) => {
  const lines = remainingEdit(connectionTo(COUNTED), worker(name), "remove");
  expect(lines[0]).toBe(`  1. In the variables file, ${instruction}`);
  const { raw = {} } = await parseVariables(lines.slice(1, -2).join("\n"), "hcl");
  expect(raw.remove_nodes).toEqual([name, "wn-09"]);
  const edited = {
    ...COUNTED,
    ...(raw.nodes ? { control_plane_count: undefined, worker_count: undefined } : {}),
    ...raw,
  };
  const machines = (variables: object) =>
    synth(JSON.parse(JSON.stringify(variables))).blocks("aws_instance").compute_node.for_each;
  expect(machines(edited)).toEqual({ ...machines(COUNTED), [name]: undefined });
});

test("a replacement names the machine for a shell", () => {
  expect(remainingEdit(connectionTo(COUNTED), worker("wn-01"), "replace").join("\n")).toContain(
    `apply '-replace=aws_instance.compute_node["wn-01"]'`,
  );
});
