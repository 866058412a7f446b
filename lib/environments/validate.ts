import { parseEach, type Parsed } from "../config/parse";
import type { RawVariables, Reading } from "../config/read";
import { oneOf, unknownKeyMessage } from "../config/types";
import { formatProblem, InputError, type Path, type Problem } from "../core/problems";
import { secretProblems } from "../features/secrets";
import { DEFAULT_PLATFORM, platformNamed, PLATFORMS, type Environment, type PlatformName } from "../platforms";
import type { Platform } from "../platforms/platform";
import type { ClusterSpec } from "../spec/cluster";
import type { Claim } from "../spec/environment";
import { Setting, sourcePath } from "../spec/setting";
import { stateLocation } from "../terraform/backend";

export interface Validation {
  /** The validated environment. It is absent when there are errors. */
  readonly environment?: Environment;
  readonly errors: readonly string[];
  readonly claims: readonly Claim[];
}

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

/** Drops problems that follow from a read error or could quote a secret, and conceals the values of all patches. */
function presentable(reading: readonly Problem[], secrets: readonly Problem[], others: readonly Problem[]): Problem[] {
  const refused = secrets.filter(({ warning }) => !warning);
  const follows = ({ path }: Problem): boolean =>
    [...reading, ...refused].some((cause) => isWithin(path, cause.path)) ||
    refused.some((secret) => isWithin(secret.path, path));
  // The whole variable is concealed, because checks see sorted lists and may point at another entry of the file.
  const isNearSecret = ({ path: [variable] }: Problem): boolean =>
    String(variable).endsWith("_patches") || refused.some(({ path }) => path[0] === variable);
  return [...reading, ...secrets, ...others.filter((found) => !follows(found))].map((found) =>
    isNearSecret(found) ? { ...found, conceal: true } : found,
  );
}

/**
 * Resolves the spec and validates it. The file's invalid parts have been replaced by defaults, so a problem that is
 * about one of those parts, or that follows from one, is left out.
 */
function resolveAndCheck(platform: Platform, name: string, parsed: Parsed): { spec: ClusterSpec; problems: Problem[] } {
  const { values, dropped } = parsed;
  const incomplete = dropped.filter((path) => path.length <= 2).map(([variable]) => variable);
  const beyond = (causes: readonly Path[], problems: readonly Problem[]): Problem[] =>
    problems.filter(
      (found) =>
        !causes.some((cause) => isWithin(found.path, cause)) && !found.given?.some((each) => incomplete.includes(each)),
    );
  const conflicts = platform.conflicts(values);
  const spec = platform.resolve(new Setting(values), name);
  const ofSpec = platform.check(spec).map((found) => ({ ...found, path: sourcePath(spec, found.path) }));
  const causes = [...dropped, ...conflicts.map(({ path }) => path)];
  return { spec, problems: [...beyond(dropped, conflicts), ...beyond(causes, ofSpec)] };
}

/** Validates one file's variables and reports every problem. Each line of the report begins with `source`. */
export function validate(name: string, source: string, reading: Reading): Validation {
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
  const platform = platformNamed(platformName);
  const parsed = parseEach(platform.variables, raw);
  const { spec, problems: found } = resolveAndCheck(platform, name, parsed);
  const unknown = unknownVariableProblems(raw, platformName);
  const problems = presentable(readingProblems, secrets, [...unknown, ...parsed.problems, ...found]);
  const errors = lines(problems.filter(({ warning }) => !warning));
  if (errors.length > 0) return { errors, claims: [] };

  const { backend } = spec;
  const environment = {
    name,
    platform: platformName,
    variables: parsed.values,
    spec,
    backend,
    warnings: lines(problems),
  };
  const state = { variable: "backend", what: `the state ${stateLocation(backend)}` };
  return { environment: environment as unknown as Environment, errors, claims: [state, ...platform.claims(spec)] };
}

/** Validates variables given in code, exactly like a file's. Throws an `InputError` that lists every problem. */
export function defineEnvironment(name: string, variables: Readonly<Record<string, unknown>>): Environment {
  const { environment, errors } = validate(name, name, { raw: variables, problems: [] });
  if (!environment) throw new InputError(errors);
  return environment;
}
