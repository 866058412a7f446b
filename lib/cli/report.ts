import type { Environment } from "../config/environment";
import { InputError } from "../core/problems";

export function printWarnings(environments: readonly Environment[]): void {
  for (const line of new Set(environments.flatMap(({ warnings }) => warnings))) console.error(`warning: ${line}`);
}

/** Runs a program. Bad input ends it with one line for each problem, no stack trace, and exit code 1. */
export function runReportingErrors(program: () => Promise<void>): void {
  void program().catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    for (const line of error.lines) console.error(`error: ${line}`);
    process.exitCode = 1;
  });
}
