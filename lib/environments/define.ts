import { isDeepStrictEqual } from "node:util";
import { applyOverrides, isSelected, requestedSelection } from "../config/overrides";
import { STACK_NAME } from "../core/names";
import { InputError } from "../core/problems";
import type { DEFAULT_PLATFORM, Environment, PlatformName } from "../platforms";
import { tokensAsText } from "./tokens";
import { validate } from "./validate";
import type { Variables } from "./variables";
import type { PlatformOf, Widened } from "./widened";

/** CDKTF refuses these in a stack's name, or takes them for a path. */
const UNUSABLE_NAME = /^\.*$|[\s/\\*?[\]{}!]/;

/**
 * Validates variables given in code, exactly like a file's, and throws an `InputError` that lists every problem. The
 * result is that of the `platform` in the variables. `name` is the stack's.
 */
export function defineEnvironment<Name extends PlatformName = typeof DEFAULT_PLATFORM>(
  name: string,
  variables: { readonly platform?: Name } & Variables[NoInfer<Name>],
): Environment<Name>;
/** Takes variables whose types are wider than they might be, such as parsed JSON or text from `process.env`. */
export function defineEnvironment<const Given extends object>(
  name: string,
  variables: Given & NoInfer<Widened<Given>>,
): Environment<PlatformOf<Given>>;
export function defineEnvironment(name: string, variables: object): Environment {
  const { extends: named, ...raw } = tokensAsText(variables);
  if (!isDeepStrictEqual(named ?? [], [])) {
    const fix = "spread the shared values into the variables, or load a file with loadEnvironmentFiles";
    throw new InputError([`${name}: extends: variables in code have no file for a path to start from; ${fix}`]);
  }
  const badName = `${JSON.stringify(name)}: this is the stack's name; use letters, digits, hyphens, underscores and dots`;
  if (UNUSABLE_NAME.test(name)) throw new InputError([badName]);
  const selection = requestedSelection();
  const selected = isSelected(name, selection);
  const reading = applyOverrides({ raw, problems: [] }, selected ? selection.overrides : []);
  const { environment, errors } = validate(name, name, reading, { allowTokens: true });
  if (!environment) throw new InputError(errors);
  const warnings = [...(STACK_NAME.test(name) ? [] : [badName]), ...environment.warnings];
  return { ...environment, warnings: selected ? warnings : [] };
}
