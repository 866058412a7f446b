import { jsonSchema } from "./json-schema";
import { variablesPage } from "./page";

/** The text of each file that is made from the schemas, by its path in the project. */
export function referenceFiles(): Record<string, string> {
  return {
    "variables.schema.json": `${JSON.stringify(jsonSchema(), null, 2)}\n`,
    "docs/variables.md": variablesPage(),
  };
}
