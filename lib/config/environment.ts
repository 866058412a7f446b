import type { z } from "zod";
import { backendSettings, stateLocation, type BackendSettings } from "../core/backend";
import { formatProblem, InputError, type Path, type Problem } from "../core/problems";
import { parseEach, runChecks } from "./parse";
import type { Claim, Platform, VariablesOf } from "./platform";
import { DEFAULT_PLATFORM, PLATFORMS, type PlatformName } from "./platforms";
import type { RawVariables, Reading } from "./read";
import { secretProblems } from "./secrets";
import { oneOf, unknownKeyMessage } from "./types";
import type { CommonVariables } from "./variables/common";

interface EnvironmentOn<Name extends PlatformName> {
  /** The stack's name. */
  readonly name: string;
  readonly platform: Name;
  /** Checked, with defaults filled in. */
  readonly variables: VariablesOf<(typeof PLATFORMS)[Name]["variables"]>;
  readonly backend: BackendSettings;
  /** Lines to show the user, each beginning with the file's name. */
  readonly warnings: readonly string[];
}

/** One cluster's checked variables. */
export type Environment<Name extends PlatformName = PlatformName> = { [Each in Name]: EnvironmentOn<Each> }[Name];

export interface Judgement {
  /** Absent when there are errors. */
  readonly environment?: Environment;
  readonly errors: readonly string[];
  readonly claims: readonly Claim[];
}

type AnyPlatform = Platform<Record<string, z.ZodType>>;

const platformNames = Object.keys(PLATFORMS) as PlatformName[];
const platformVariable = { platform: oneOf(platformNames).default(DEFAULT_PLATFORM) };

function unknownVariableProblems(raw: RawVariables, name: PlatformName): Problem[] {
  const known = ["platform", ...Object.keys(PLATFORMS[name].variables)];
  return Object.keys(raw)
    .filter((key) => !known.includes(key))
    .map((key) => {
      const home = platformNames.find((other) => Object.hasOwn(PLATFORMS[other].variables, key));
      const message = home
        ? `does not apply to platform "${name}"; remove it, or set platform = "${home}"`
        : unknownKeyMessage(key, known);
      return { path: [key], message, conceal: true };
    });
}

const isWithin = (path: Path, outer: Path): boolean =>
  outer.length > 0 && outer.every((key, index) => key === path[index]);

/** Drops what follows from a fault of reading or could quote a secret, and keeps patches from being quoted at all. */
function presentable(reading: readonly Problem[], secrets: readonly Problem[], others: readonly Problem[]): Problem[] {
  const refused = secrets.filter(({ warning }) => !warning);
  const follows = ({ path }: Problem): boolean =>
    [...reading, ...refused].some((cause) => isWithin(path, cause.path)) ||
    refused.some((secret) => isWithin(secret.path, path));
  // Checks see sorted lists, so their path may lead to another entry of the file's list.
  const isNearSecret = ({ path: [variable] }: Problem): boolean =>
    String(variable).endsWith("_patches") || refused.some(({ path }) => path[0] === variable);
  return [...reading, ...secrets, ...others.filter((found) => !follows(found))].map((found) =>
    isNearSecret(found) ? { ...found, conceal: true } : found,
  );
}

/** A setting that could not be parsed is left out for the checks, which would then report it again as missing. */
function isLeftOut({ path, message }: Problem, faults: readonly Problem[]): boolean {
  return message.startsWith("missing") && faults.some((fault) => path.every((key, index) => key === fault.path[index]));
}

/** Finds all that is wrong with one file's variables. `source` begins each line of the report. */
export function judge(name: string, source: string, reading: Reading): Judgement {
  const { raw, problems: readingProblems } = reading;
  const origins = new Map(Object.entries(reading.origins ?? {}));
  const sourceOf = ({ path: [variable] }: Problem): string =>
    origins.has(String(variable)) ? `${source} with ${origins.get(String(variable))}` : source;
  const lines = (problems: readonly Problem[]): string[] => [
    ...new Set(problems.map((found) => `${sourceOf(found)}: ${formatProblem(found, raw)}`)),
  ];
  if (!raw) return { errors: lines(readingProblems), claims: [] };
  const secrets = secretProblems(raw);
  const chosen = parseEach(platformVariable, raw);
  if (chosen.problems.length > 0)
    return { errors: lines(presentable(readingProblems, secrets, chosen.problems)), claims: [] };

  const platformName = chosen.values.platform as PlatformName;
  const platform = PLATFORMS[platformName] as unknown as AnyPlatform;
  const parsed = parseEach(platform.variables, raw);
  const problems = presentable(readingProblems, secrets, [
    ...unknownVariableProblems(raw, platformName),
    ...parsed.problems,
    ...runChecks(platform.checks, parsed).filter((found) => !isLeftOut(found, parsed.problems)),
  ]);
  const errors = lines(problems.filter(({ warning }) => !warning));
  if (errors.length > 0) return { errors, claims: [] };

  const variables = parsed.values;
  const backend = backendSettings(name, (variables as CommonVariables).backend, platform.awsAccess?.(variables));
  const environment = {
    name,
    platform: platformName,
    variables,
    backend,
    warnings: lines(problems),
  } as unknown as Environment;
  const state = { variable: "backend", what: `the state ${stateLocation(backend)}` };
  return { environment, errors, claims: [state, ...platform.claims(variables)] };
}

/** Checks variables given in code, exactly as a file's would be. Throws an `InputError` that lists every problem. */
export function defineEnvironment(name: string, variables: Readonly<Record<string, unknown>>): Environment {
  const { environment, errors } = judge(name, name, { raw: variables, problems: [] });
  if (!environment) throw new InputError(errors);
  return environment;
}
