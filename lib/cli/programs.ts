import { spawn, type ChildProcess } from "node:child_process";
import { createInterface } from "node:readline";
import { InputError } from "../core/problems";

/** A program on the user's PATH. */
export interface Program {
  readonly command: string;
  /** What to install if it is missing, as in "kubectl". */
  readonly install: string;
  readonly env?: NodeJS.ProcessEnv;
}

export interface RunOptions {
  /** The time after which the program is killed. @default no limit */
  readonly seconds?: number;
  readonly input?: string;
  /** A file descriptor that receives the standard output. */
  readonly output?: number;
  /** Gets each line of the standard output as it arrives. */
  readonly onLine?: (line: string) => void;
}

export interface Outcome {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** A program that cannot be started. Unlike a failed call, it is never worth retrying. */
export class MissingProgram extends InputError {}

const running = new Set<ChildProcess>();
process.once("exit", () => running.forEach((child) => child.kill()));

export function runProgram(program: Program, args: readonly string[], options: RunOptions = {}): Promise<Outcome> {
  const { command, install, env } = program;
  const { seconds, input, output, onLine } = options;
  const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ["pipe", output ?? "pipe", "pipe"] });
  const text = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream]?.setEncoding("utf8").on("data", (chunk: string) => (text[stream] += chunk));
  }
  if (onLine && child.stdout) createInterface(child.stdout).on("line", onLine);
  // The exit code tells whether a program that did not read its input has failed.
  child.stdin?.on("error", () => undefined).end(input);
  const giveUp = (): void => {
    text.stderr = `no answer in ${seconds} seconds`;
    child.kill("SIGKILL");
  };
  const timer = seconds === undefined ? undefined : setTimeout(giveUp, seconds * 1000);
  running.add(child);
  return new Promise<Outcome>((resolve, reject) => {
    child.on("close", (code) => resolve({ ok: code === 0, ...text }));
    child.on("error", ({ code }: NodeJS.ErrnoException) =>
      reject(new MissingProgram([`${command} cannot be run (${code}); install ${install}, and put it on PATH`])),
    );
  }).finally(() => {
    clearTimeout(timer);
    running.delete(child);
  });
}

/** Maps a list, with at most `width` calls running at a time. */
export async function mapInParallel<T, U>(
  items: readonly T[],
  width: number,
  convert: (item: T) => Promise<U>,
): Promise<U[]> {
  const results: U[] = [];
  const queue = items.entries();
  const work = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await convert(item);
  };
  await Promise.all(Array.from({ length: width }, work));
  return results;
}
