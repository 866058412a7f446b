import { Token } from "cdktf";
import { appendFileSync } from "node:fs";
import type { ResolvedEnvironment } from "../../spec/environment";

/** The environment variable in which a command names a file for the project's app to list its environments in. */
export const LISTING_VARIABLE = "CLUSTERS_LISTING";

/** One line of that file, as JSON. */
export type ListedEnvironment = Omit<ResolvedEnvironment, "spec">;

/** Tells the command that runs the app, if one does, of an environment that the app builds. */
export function listEnvironment(environment: ResolvedEnvironment): void {
  const file = process.env[LISTING_VARIABLE];
  if (!file) return;
  // A token that is an object leads to the whole app.
  const asText = (_: string, value: unknown): unknown =>
    typeof value === "object" && !Array.isArray(value) && Token.isUnresolved(value) ? Token.asString(value) : value;
  appendFileSync(file, `${JSON.stringify({ ...environment, spec: undefined }, asText)}\n`);
}
