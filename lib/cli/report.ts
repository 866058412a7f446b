import type { Environment } from "../platforms";
import { reportError } from "./errors";
import { stageSynthesis } from "./synth/staging";

/** Prints each warning once, with all the files that it applies to. Warnings that more files share come first. */
export function printWarnings(environments: readonly Pick<Environment, "warnings">[]): void {
  const sources = new Map<string, Set<string>>();
  for (const line of environments.flatMap(({ warnings }) => warnings)) {
    const [source = "", ...rest] = line.split(": ");
    const message = rest.join(": ");
    sources.set(message, (sources.get(message) ?? new Set<string>()).add(source));
  }
  for (const [message, files] of [...sources].sort(([, a], [, b]) => b.size - a.size)) {
    const named = [...files].join(", ");
    console.error(files.size > 1 ? `warning: ${message}\n  in ${named}` : `warning: ${named}: ${message}`);
  }
}

/**
 * Runs a CDKTF app. Bad input is reported as one line for each problem, with no stack trace and with exit code 1. If
 * `app.synth()` fails, the previous output stays intact.
 */
export function runReportingErrors(program: () => Promise<void>): void {
  stageSynthesis();
  program().catch(reportError);
}
