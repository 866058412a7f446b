import { InputError } from "../core/problems";

/** Whether the operating system refused a call, as it does on a full or read-only disk. */
export function isSystemError(error: unknown): error is NodeJS.ErrnoException {
  return typeof (error as NodeJS.ErrnoException | undefined)?.syscall === "string";
}

const DISK_FULL = ["ENOSPC", "EDQUOT"];

function linesOf(error: unknown): readonly string[] {
  if (error instanceof InputError) return error.lines;
  if (isSystemError(error) && DISK_FULL.includes(error.code ?? "")) return [`${error.message}; free some space`];
  throw error;
}

/** Prints bad input or a full disk with no stack trace, and sets exit code 1. Any other error is thrown again. */
export function reportError(error: unknown): void {
  for (const line of linesOf(error)) console.error(`error: ${line}`);
  process.exitCode = 1;
}
