/** `npm run generate`: rewrites the files that are made from the schemas in lib/config. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { referenceFiles } from "./reference";

for (const [file, text] of Object.entries(referenceFiles())) {
  writeFileSync(join(__dirname, "..", file), text);
  console.log(`Wrote ${file}`);
}
