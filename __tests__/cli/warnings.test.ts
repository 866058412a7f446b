import { loadEnvironments, printWarnings } from "../../lib";
import { ENVS } from "../support/variables";

function printed(environments: readonly { warnings: readonly string[] }[]) {
  const error = jest.spyOn(console, "error").mockImplementation(() => undefined);
  printWarnings(environments);
  const lines = error.mock.calls.map(([line]) => line);
  error.mockRestore();
  return lines;
}

test("a warning that files share is printed once, and one file's own comes last", () => {
  const environments = [{ warnings: ["a: size: too small", "a: backend: local"] }, { warnings: ["b: backend: local"] }];
  expect(printed(environments)).toEqual(["warning: backend: local\n  in a, b", "warning: a: size: too small"]);
});

test("a fresh clone is told once that its state is local", async () => {
  const lines = printed(await loadEnvironments(ENVS));
  expect(lines.filter((line) => line.includes("state is a local file"))).toEqual([lines[0]]);
});
