import { createInterface } from "node:readline";
import { InputError } from "../../core/problems";
import { isSystemError } from "../errors";
import type { Lock } from "./lock";

export interface Step {
  readonly title: string;
  /** `leave` records what state a failure from then on would leave things in, as a sentence. */
  readonly run: (leave: (state: string) => void) => Promise<void>;
}

export function showSteps(heading: string, steps: readonly Step[]): void {
  console.log([heading, ...steps.map(({ title }, at) => `${String(at + 1).padStart(4)}. ${title}`)].join("\n"));
}

/** Returns the line that the user types, or undefined if the input has ended. */
export async function ask(question: string): Promise<string | undefined> {
  process.stdout.write(`${question} `);
  const lines = createInterface({ input: process.stdin });
  const { value } = (await lines[Symbol.asyncIterator]().next()) as { value?: string };
  lines.close();
  if (!process.stdin.isTTY) process.stdout.write("\n");
  return value?.trim();
}

export async function askToGoOn({ yes }: { readonly yes?: boolean }): Promise<void> {
  if (yes || /^y(es)?$/i.test((await ask("Go on? [y/N]")) ?? "")) return;
  throw new InputError(["nothing was changed; answer yes, or add --yes"]);
}

/** Runs the steps in order. The first failure ends the run, with the state that it leaves. */
export async function runSteps(steps: readonly Step[], lock?: Lock): Promise<void> {
  for (const [at, { title, run }] of steps.entries()) {
    let state = "That step has changed nothing.";
    const progress = (): string[] => [
      `stopped at step ${at + 1} of ${steps.length}: ${title}`,
      `${state} The steps before it are done, and those after it have not begun. Run the command again to go on.`,
    ];
    const onInterrupt = (): void => progress().forEach((line) => console.error(`error: ${line}`));
    process.once("exit", onInterrupt);
    try {
      await lock?.confirm();
      console.log(`[${at + 1}/${steps.length}] ${title}`);
      await run((sentence) => (state = sentence));
    } catch (error) {
      if (!(error instanceof InputError) && !isSystemError(error)) throw error;
      throw new InputError([...(error instanceof InputError ? error.lines : [error.message]), ...progress()]);
    } finally {
      process.off("exit", onInterrupt);
    }
  }
}
