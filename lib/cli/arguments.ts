import { InvalidArgumentError, type Command } from "commander";
import { wholeNumberRule } from "../core/problems";

export interface EnvironmentOptions {
  readonly envs?: string;
}

/** Adds the argument that names one environment, and the option for the folder that holds it. */
export function forEnvironment(command: Command): Command {
  return command
    .argument("<env>", "an environment's name, or the path of its variables file")
    .option("--envs <dir>", "the folder of variables files (default: ENVS_DIR, or envs)");
}

/** Returns a parser for an option's value. */
export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    const fault = wholeNumberRule(min, max)(/^\d+$/.test(text) ? Number(text) : NaN);
    if (fault) throw new InvalidArgumentError(`Please ${fault}.`);
    return Number(text);
  };
}

export interface WaitOptions extends EnvironmentOptions {
  readonly timeout: number;
}

export interface ChangeOptions extends WaitOptions {
  readonly yes?: boolean;
  readonly drainTimeout: number;
  readonly allowQuorumLoss?: boolean;
}

const SECONDS = wholeNumber(1, 86_400);

export function waitingForNodes(command: Command): Command {
  return forEnvironment(command).option("--timeout <seconds>", "how long to wait for a node or for etcd", SECONDS, 900);
}

/** Adds the arguments of a command that drains nodes. */
export function changingNodes(command: Command): Command {
  return waitingForNodes(command)
    .option("-y, --yes", "do not ask before the first step")
    .option("--drain-timeout <seconds>", "how long a node's pods may take to leave", SECONDS, 900);
}

export function restartingNodes(command: Command): Command {
  return changingNodes(command).option(
    "--allow-quorum-loss",
    "with one or two control planes, accept that Kubernetes is down while one restarts",
  );
}

export const DEFAULT_PRICES_FILE = "prices.json";

export interface PricesFileOptions {
  readonly pricesFile?: string;
}

export function withPricesFile(command: Command): Command {
  return command.option("--prices-file <file>", `the file of prices (default: ${DEFAULT_PRICES_FILE})`);
}
