import { loadEnvironment } from "../environment";
import { describeEnvironment } from "./index";

export interface DescribeOptions {
  readonly envs?: string;
}

export async function runDescribe(env: string, { envs }: DescribeOptions): Promise<void> {
  console.log(describeEnvironment(await loadEnvironment(env, envs)));
}
