/** `released/1/program.ts` is what it claims to be: it compiles against that release, and made those addresses there. */
import { cpSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "../../support/folders";
import { addressesIn, FIRST_RELEASE, RELEASED, releasedAddresses } from "../../support/released";
import { must, run } from "../rig";
import { unpackRelease } from "../rig/releases";

test("the program compiles against the first release, and gives the recorded addresses", async () => {
  const cwd = unpackRelease(FIRST_RELEASE);
  await must(run("npm", ["run", "build"], { cwd }));
  cpSync(join(RELEASED, "1/program.ts"), join(cwd, "program.ts"));
  const options = ["--strict", "--skipLibCheck", "--module", "node16", "--target", "es2023", "--noEmit"];
  await must(run("node_modules/.bin/tsc", [...options, "program.ts"], { cwd }));
  const env = { CDKTF_OUTDIR: folderWith() };
  await must(run("node", ["--require", "./register.js", "program.ts"], { cwd, env }));
  expect(addressesIn(env.CDKTF_OUTDIR)).toEqual(releasedAddresses("1"));
});
