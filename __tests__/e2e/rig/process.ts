import { spawn, type ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { assertIsolated } from "./isolation";

export interface Options {
  cwd?: string;
  /** Added to the namespace's environment. */
  env?: NodeJS.ProcessEnv;
  input?: string;
  /** Whether a signal reaches the programs that it has started too, as from a terminal. */
  leadsGroup?: boolean;
}

export interface Result {
  ok: boolean;
  code: number | null;
  stdout: string;
  stderr: string;
  /** Both streams as they arrived, without colours. */
  output: string;
}

/** A running program. Never synchronous, since the stand-ins answer from this same process. */
export class Program {
  readonly done: Promise<Result>;
  private readonly child: ChildProcess;
  private text = "";
  private ended = false;

  constructor(
    private readonly command: string,
    args: string[],
    private readonly options: Options = {},
  ) {
    const { cwd, env, input, leadsGroup: detached } = options;
    assertIsolated();
    const streams = { stdout: "", stderr: "" };
    const child = (this.child = spawn(command, args, { cwd, env: { ...process.env, ...env }, detached }));
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text) => {
        streams[name] += text;
        this.text += text;
      });
    }
    child.on("error", (error) => (this.text += error.message));
    // A program that exits without reading its input succeeds or fails by its exit code.
    child.stdin.on("error", () => undefined).end(input);
    this.done = new Promise((resolve) =>
      child.on("close", (code) => {
        this.ended = true;
        resolve({ ok: code === 0, code, ...streams, output: this.output });
      }),
    );
  }

  get output() {
    return stripVTControlCharacters(this.text);
  }

  /** Waits for the output to match, or for a probe to succeed. Fails if the program ends first. */
  async until(condition: RegExp | (() => Promise<unknown>), seconds = 300) {
    const met = async () =>
      condition instanceof RegExp ? condition.test(this.output) : condition().catch(() => false);
    const deadline = Date.now() + seconds * 1000;
    while (!(await met())) {
      if (this.ended || Date.now() > deadline) {
        throw new Error(`${this.command} ${this.ended ? "ended" : "timed out"} while awaited:\n${this.output}`);
      }
      await sleep(100);
    }
  }

  /** What Ctrl-C does. */
  interrupt() {
    return this.signal("SIGINT");
  }

  kill() {
    return this.signal("SIGKILL");
  }

  private signal(name: NodeJS.Signals) {
    if (this.options.leadsGroup && !this.ended) process.kill(-this.child.pid!, name);
    else this.child.kill(name);
    return this.done;
  }
}

export const run = (command: string, args: string[], options?: Options) => new Program(command, args, options).done;

/** Gives the result, or throws the program's own words if it failed. */
export async function must(pending: Promise<Result>) {
  const result = await pending;
  if (!result.ok) throw new Error(result.output.trim() || `Exit code ${result.code}, and no output`);
  return result;
}

let lastPort = 20000;

/** The namespace is this process's alone, so counting below the ephemeral range is enough. */
export const freePort = () => ++lastPort;
