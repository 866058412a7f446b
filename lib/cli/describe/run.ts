import { loadEnvironment } from "../environment";
import { print } from "../print";
import { describeEnvironment } from "./index";

export interface DescribeOptions {
  readonly envs?: string;
}

export async function runDescribe(env: string, { envs }: DescribeOptions): Promise<void> {
  print(`${describeEnvironment(await loadEnvironment(env, envs))}\n`);
}
