import { join } from "node:path";
import { folderWith } from "../../support/folders";
import { run } from "../rig";
import { CHECKOUT } from "../rig/tools";

/** The real command on a file of these variables, in the test's own namespace. */
export function rehearse(name: string, variables: object) {
  const file = `${name}.tfvars.json`;
  const dir = folderWith({ [file]: JSON.stringify(variables) });
  return run(process.execPath, ["--require", "tsx/cjs", "__tests__/e2e/rehearse.ts", join(dir, file)], {
    cwd: CHECKOUT,
  });
}
