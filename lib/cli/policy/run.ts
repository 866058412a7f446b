import { readdirSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../core/problems";
import { policyDocument, type Statement } from "../../modules/aws/policies/document";
import type { ClusterSpec } from "../../spec/cluster";
import type { EnvironmentOptions } from "../arguments";
import { loadEnvironment } from "../environment";
import { isFolder, writeFiles } from "../files";
import { print } from "../print";
import { LONGEST_POLICY, sizeOf, split } from "./documents";
import { deployPolicy, scopeOf } from "./index";
import { keyPolicyStatements } from "./key";
import { synthesized } from "./stack";

export interface PolicyOptions extends EnvironmentOptions {
  readonly out?: string;
  readonly key?: boolean;
}

const jsonOf = (statements: readonly Statement[]): string =>
  `${JSON.stringify(JSON.parse(policyDocument(statements)), null, 2)}\n`;
const warn = (line: string): void => console.error(`warning: ${line}`);

/** Writes the numbered files, and removes any with a higher number from an earlier run. */
function writePolicies(dir: string, name: string, statements: readonly Statement[]): void {
  const texts = Object.fromEntries(
    split(statements).map((policy, index) => [`${name}-${index + 1}.json`, jsonOf(policy)]),
  );
  const earlier = (isFolder(dir) ? readdirSync(dir) : []).filter((file) => /^(.*)-\d+\.json$/.exec(file)?.[1] === name);
  writeFiles(dir, texts, earlier);
  for (const file of Object.keys(texts)) console.log(`Wrote ${join(dir, file)}`);
}

export async function runPolicy(env: string, { envs, out, key }: PolicyOptions): Promise<void> {
  const environment = await loadEnvironment(env, envs);
  const spec: ClusterSpec = environment.spec;
  const { aws } = spec;
  if (!aws) throw new InputError([`${env}: has no region, so it makes nothing in AWS and needs no policy`]);
  if (key && !spec.identity.kmsKeyArn) throw new InputError([`${env}: has no kms_key_arn; set it, or leave out --key`]);
  const scope = scopeOf({ ...spec, aws }, synthesized(env, environment, envs));
  if (key) return print(jsonOf(keyPolicyStatements(scope)));

  const { statements, uncovered } = deployPolicy(scope);
  if (uncovered.length > 0) warn(`${env}: the policy does not cover ${uncovered.join(", ")}; add what these need`);
  if (
    !scope.boundary &&
    statements.some(({ Action }) => Action.some((action) => /^iam:Create(Role|User)$/.test(action)))
  )
    warn(`${env}: permissions_boundary is not set, so whoever has this policy can create an administrator; set it`);
  if (out !== undefined) return writePolicies(out, environment.name, statements);
  if (sizeOf(statements) > LONGEST_POLICY)
    warn(
      `${env}: a managed policy holds ${LONGEST_POLICY} characters, and this has ${sizeOf(statements)}; add --out DIR to split it`,
    );
  print(jsonOf(statements));
}
