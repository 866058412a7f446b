import {
  DefaultTokenResolver,
  Lazy,
  StringConcat,
  TerraformElement,
  Token,
  Tokenization,
  type IResolveContext,
  type ResolveOptions,
  type TerraformStack,
} from "cdktf";
import { isMap } from "../core/collections";
import { closeSeams } from "./lookalikes";

/** Keeps Terraform from reading `${` and `%{` in text as a template. */
function escapeTemplate(text: string): string {
  return closeSeams(text.replace(/([$%])\{/g, (_, sign: string) => `${sign}${sign}{`));
}

const TOKEN = /(\$\{TfToken\[[^\]]+\]\})/;

/** Rewrites the text between a string's CDKTF tokens, and the tokens. */
function mapParts(value: string, text: (part: string) => string, token: (part: string) => string): string {
  return value
    .split(TOKEN)
    .map((part, index) => (index % 2 ? token(part) : text(part)))
    .join("");
}

/** Escapes text, or a structure of it, so that it reaches the provider as typed. Tokens still resolve. Apply it once. */
export function literal<T>(value: T): T {
  if (typeof value === "string") return mapParts(value, escapeTemplate, (token) => token) as T;
  if (Array.isArray(value)) return (Token.isUnresolved(value) ? value : value.map(literal)) as T;
  if (!isMap(value) || Token.isUnresolved(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [literal(key), literal(item)])) as T;
}

function operand(value: unknown, context: IResolveContext): string {
  // Only `fqn` is the same token each time, and a token is known in another stack only if that very one was prepared.
  if (TerraformElement.isTerraformElement(value)) return operand(value.fqn, context);
  if (typeof value === "string") {
    const [before, token, ...after] = value.split(TOKEN);
    const resolve = (part: string): string => operand(Tokenization.reverseString(part).firstToken, context);
    if (token && !before && after.join("") === "") return resolve(token);
    const quote = (part: string): string => escapeTemplate(JSON.stringify(part).slice(1, -1));
    return `"${mapParts(value, quote, (part) => `\${${resolve(part)}}`)}"`;
  }
  if (Token.isUnresolved(value)) {
    const resolved: unknown = context.resolve(value);
    const isReference = typeof resolved === "string" && resolved.startsWith("${") && resolved.endsWith("}");
    return isReference ? resolved.slice(2, -1) : operand(resolved, context);
  }
  if (Array.isArray(value)) return `[${value.map((item) => operand(item, context)).join(", ")}]`;
  if (isMap(value)) {
    const pairs = Object.entries(value).map(([key, item]) => `${operand(key, context)} = ${operand(item, context)}`);
    return `{${pairs.join(", ")}}`;
  }
  return String(value ?? null);
}

/**
 * Builds a Terraform expression as a string token. Resources, locals and tokens between the parts become references,
 * and every other value becomes a quoted constant. `Fn.*` pastes text in unquoted, which breaks on `"` and `\`.
 *
 *     hcl`${instances}[${name}].private_ip`
 */
export function hcl(parts: TemplateStringsArray, ...values: unknown[]): string {
  let preparedIn: unknown;
  return Lazy.stringValue({
    produce: (context) => {
      // Preparing only looks for references to other stacks, so one visit from each stack is enough.
      if (context.preparing && preparedIn === context.scope) return "null";
      if (context.preparing) preparedIn = context.scope;
      const nested = context.suppressBraces;
      context.suppressBraces = false;
      // Inside `Fn.*`, CDKTF would take the braces of a reference to another stack for the user's own, and warn.
      context.warnEscapes = false;
      const expression = String.raw({ raw: parts }, ...values.map((value) => operand(value, context)));
      return nested ? expression : `\${${expression}}`;
    },
  });
}

/** Returns the options for resolving a token in a stack. `preparing` registers its references to other stacks. */
export function resolving(scope: TerraformStack, preparing = false): ResolveOptions {
  return { scope, resolver: new DefaultTokenResolver(new StringConcat()), preparing };
}

/** Returns a machine's attribute, or an empty string in a destroy that finds the machine already gone and would fail. */
export function unlessGone(attribute: string): string {
  return hcl`try(${attribute}, "")`;
}
