import { Token } from "cdktf";
import type { RawVariables } from "../config/read";
import { isMap } from "../core/collections";
import { problem, type Path, type Problem } from "../core/problems";
import type { ClusterSpec } from "../spec/cluster";
import { looksLikeToken, withSeams } from "../terraform/lookalikes";

const TOKEN = "CDKTF would take this for one of its own tokens; use another value";

/** Tags and Helm values always pass through `literal`. A backend takes no templates, and patches also go into files. */
const FREE_TEXT = /^(?!backend\.|.*patches\.\d)(tags|.*\.values)\./;

/** Keeps CDKTF from resolving a file's text as tokens. Where the text cannot be split, it is refused. */
export function withoutTokens(variables: RawVariables): { values: RawVariables; problems: Problem[] } {
  const problems: Problem[] = [];
  function convert(value: unknown, path: Path): unknown {
    if (Array.isArray(value)) return value.map((item, index) => convert(item, [...path, index]));
    if (isMap(value)) {
      const entries = Object.entries(value).map(([key, item]) =>
        [key, item].map((part) => convert(part, [...path, key])),
      );
      return Object.fromEntries(entries);
    }
    // This number is a token only outside text, and only a backend writes any number as it is.
    const isMapNumber = path[0] === "backend" && value === Token.NUMBER_MAP_TOKEN_VALUE;
    if (!isMapNumber && !looksLikeToken(value)) return value;
    const split = typeof value === "string" && FREE_TEXT.test(path.join(".")) ? withSeams(value) : value;
    problems.push(...problem(path, (isMapNumber || looksLikeToken(split)) && TOKEN));
    return split;
  }
  return { values: convert(variables, []) as RawVariables, problems };
}

/** A Talos pool's group is a construct of the pool's name, and `constructs` always takes this name to be in use. */
export function reservedNameProblems({ hosting, pools, autoscaler }: ClusterSpec): Problem[] {
  const hasGroup = Object.hasOwn(pools, "constructor") && hosting.system === "talos" && autoscaler !== "karpenter";
  return problem(["pools", "constructor"], hasGroup && "CDKTF reserves this name; choose another");
}
