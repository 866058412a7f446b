import { jsonSchema } from "./json-schema";
import { variablesPages } from "./page";
import { variablesTypes } from "./types";

/** The text of each file that is made from the schemas, by its path in the project. */
export function referenceFiles(): Record<string, string> {
  return {
    "lib/environments/variables.ts": variablesTypes(),
    "variables.schema.json": `${JSON.stringify(jsonSchema(), null, 2)}\n`,
    ...Object.fromEntries(Object.entries(variablesPages()).map(([page, text]) => [`docs/${page}`, text])),
  };
}
