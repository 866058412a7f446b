import { mergeLayers, type Layered, type LayerProblem } from "../config/layers";
import { parseEach, type Parsed } from "../config/parse";
import type { RawVariables } from "../config/read";
import { oneOf, unknownKeyMessage } from "../config/types";
import type { Claim } from "../core/claims";
import { formatProblem, type Path, type Problem } from "../core/problems";
import { secretProblems } from "../features/secrets";
import {
  DEFAULT_PLATFORM,
  platformNamed,
  PLATFORMS,
  VARIABLE_SHAPES,
  type Environment,
  type PlatformName,
} from "../platforms";
import type { Platform } from "../platforms/platform";
import type { ClusterSpec } from "../spec/cluster";
import { Setting, sourcePath } from "../spec/setting";
import { stateClaim } from "../terraform/backend";
import { reservedNameProblems, withoutTokens } from "./reserved";
import { tokenProblems, withTokensRefused } from "./tokens";

export interface Validation {
  /** The validated environment. It is absent when there are errors. */
  readonly environment?: Environment;
  readonly errors: readonly string[];
  readonly claims: readonly Claim[];
}

const platformNames = Object.keys(PLATFORMS) as PlatformName[];
const platformVariable = { platform: oneOf(platformNames).default(DEFAULT_PLATFORM) };

function unknownVariableProblems(raw: RawVariables, name: PlatformName): Problem[] {
  const known = ["platform", "extends", ...Object.keys(PLATFORMS[name].variables)];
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

/** Indexes paths, so that comparing each problem with all the others takes linear time. */
function indexed(paths: readonly Path[]): Record<"isAround" | "isInside", (path: Path) => boolean> {
  const prefixes = (path: Path): string[] => path.map((_, index) => JSON.stringify(path.slice(0, index + 1)));
  const [whole, partial] = [new Set(paths.map((path) => JSON.stringify(path))), new Set(paths.flatMap(prefixes))];
  return {
    isAround: (path) => prefixes(path).some((prefix) => whole.has(prefix)),
    isInside: (path) => partial.has(JSON.stringify(path)),
  };
}

const errorPaths = (problems: readonly Problem[]): Path[] =>
  problems.filter(({ warning }) => !warning).map(({ path }) => path);

/** Drops problems that follow from a read error or could quote a secret, and conceals the values of all patches. */
function presentable(reading: readonly Problem[], secrets: readonly Problem[], others: readonly Problem[]): Problem[] {
  const [unread, refused] = [indexed(errorPaths(reading)), indexed(errorPaths(secrets))];
  const follows = ({ path }: Problem): boolean =>
    unread.isAround(path) || refused.isAround(path) || refused.isInside(path);
  // The whole variable is concealed, because checks see sorted lists and may point at another entry of the file.
  const isNearSecret = ({ path }: Problem): boolean =>
    path.some((key) => String(key).endsWith("patches")) || refused.isInside(path.slice(0, 1));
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
  const incomplete = new Set(dropped.map((path) => path.slice(0, path.length <= 2 ? 1 : 2).join(".")));
  const beyond = (causes: readonly Path[], problems: readonly Problem[]): Problem[] => {
    const { isAround } = indexed(causes);
    return problems.filter((found) => !isAround(found.path) && !found.given?.some((each) => incomplete.has(each)));
  };
  const conflicts = platform.conflicts(values);
  const spec = platform.resolve(new Setting(values), name);
  const ofSpec = [...platform.check(spec), ...reservedNameProblems(spec)].map((found) => ({
    ...found,
    path: sourcePath(spec, found.path),
  }));
  const causes = [...dropped, ...conflicts.map(({ path }) => path)];
  return { spec, problems: [...beyond(dropped, conflicts), ...beyond(causes, ofSpec)] };
}

/**
 * Validates one file's variables and reports every problem. Each line of the report begins with `source`, and then
 * names the shared file or override that gave the value. Only code may pass CDKTF tokens.
 */
export function validate(name: string, source: string, reading: Layered, { allowTokens = false } = {}): Validation {
  const merged = mergeLayers({ ...reading, origin: source }, VARIABLE_SHAPES);
  const { raw, problems: readingProblems } = merged;
  const line = (found: LayerProblem): string => {
    const { origin = source } = found.layer ?? merged.layerAt(found.path) ?? {};
    return `${origin === source ? source : `${source} with ${origin}`}: ${formatProblem(found, found.layer?.raw ?? raw)}`;
  };
  const lines = (problems: readonly Problem[]): string[] => [...new Set(problems.map(line))];
  const errorsIn = (problems: readonly Problem[]): string[] => lines(problems.filter(({ warning }) => !warning));
  if (!merged.isComplete) return { errors: errorsIn(readingProblems), claims: [] };
  const secrets = secretProblems(raw, merged);
  const chosen = parseEach(platformVariable, raw);
  const explained = (problems: Problem[]): Problem[] => (allowTokens ? withTokensRefused(raw, problems) : problems);
  const unusable = [...explained(chosen.problems), ...(allowTokens ? tokenProblems(raw) : [])];
  if (unusable.length > 0) return { errors: errorsIn(presentable(readingProblems, secrets, unusable)), claims: [] };

  const platformName = chosen.values.platform as PlatformName;
  const platform = platformNamed(platformName);
  const parsed = parseEach(platform.variables, raw);
  const { values, problems: reserved } = allowTokens ? { ...parsed, problems: [] } : withoutTokens(parsed.values);
  const { spec, problems: found } = resolveAndCheck(platform, name, { ...parsed, values });
  const unknown = unknownVariableProblems(raw, platformName);
  const problems = presentable(readingProblems, secrets, [
    ...unknown,
    ...explained([...parsed.problems, ...reserved, ...found]),
  ]);
  const errors = errorsIn(problems);
  if (errors.length > 0) return { errors, claims: [] };

  const { backend } = spec;
  const environment = {
    name,
    platform: platformName,
    variables: values,
    spec,
    backend,
    warnings: lines(problems),
  };
  return {
    environment: environment as unknown as Environment,
    errors,
    claims: [stateClaim(backend), ...platform.claims(spec)],
  };
}
