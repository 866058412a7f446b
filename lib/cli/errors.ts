import { InputError } from "../core/problems";

/** Returns whether an error comes from a failed system call, such as a write to a full or read-only disk. */
export function isSystemError(error: unknown): error is NodeJS.ErrnoException {
  return typeof (error as NodeJS.ErrnoException | undefined)?.syscall === "string";
}

const DISK_FULL = ["ENOSPC", "EDQUOT"];

function linesOf(error: unknown): readonly string[] {
  if (error instanceof InputError) return error.lines;
  if (isSystemError(error) && DISK_FULL.includes(error.code ?? "")) return [`${error.message}; free some space`];
  throw error;
}

/** Reports bad input or a full disk without a stack trace, and sets exit code 1. Any other error is rethrown. */
export function reportError(error: unknown): void {
  for (const line of linesOf(error)) console.error(`error: ${line}`);
  process.exitCode = 1;
}
