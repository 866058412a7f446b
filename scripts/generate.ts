/** `npm run generate`: rewrites the files that are made from the variables' schemas and the constructs' comments. */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { referenceFiles } from "./reference";
import { constructPages } from "./reference/constructs";

function write(file: string, text: string): void {
  const path = join(__dirname, "..", file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  console.log(`Wrote ${file}`);
}

for (const [file, text] of Object.entries(referenceFiles())) write(file, text);
for (const [page, text] of Object.entries(constructPages())) write(`docs/${page}`, text);
