import type { Environment } from "../config/environment";
import { reportError } from "./errors";
import { stageSynthesis } from "./synth/staging";

export function printWarnings(environments: readonly Environment[]): void {
  for (const line of new Set(environments.flatMap(({ warnings }) => warnings))) console.error(`warning: ${line}`);
}

/**
 * Runs an app. Bad input ends it with one line for each problem, no stack trace, and exit code 1. If its `app.synth()`
 * fails, the earlier output stays whole.
 */
export function runReportingErrors(program: () => Promise<void>): void {
  stageSynthesis();
  program().catch(reportError);
}
