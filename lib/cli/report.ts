import { reportError } from "./errors";
import { stageSynthesis } from "./synth/staging";

/**
 * Runs a CDKTF app. Bad input is reported as one line for each problem, with no stack trace and with exit code 1. If
 * `app.synth()` fails, the previous output stays intact.
 */
export function runReportingErrors(program: () => Promise<void> | void): void {
  stageSynthesis();
  (async () => program())().catch(reportError);
}
