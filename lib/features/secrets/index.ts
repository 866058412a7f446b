import type { RawVariables } from "../../config/read";
import { shownKey } from "../../core/concealment";
import { warning, type Problem } from "../../core/problems";
import { adviceFor } from "./advice";
import { findSecrets, type Finding } from "./find";

/** Returns a value's name for `not_secrets`. The name has no list indexes, so it survives reordering a list. */
const placeOf = ({ names }: Finding): string => names.map(shownKey).join(".");

function refusal(finding: Finding, raw: RawVariables): Problem {
  const place = placeOf(finding);
  return {
    path: finding.path,
    message:
      `looks like a secret, and would be committed with this file; ${adviceFor(place, raw)}. ` +
      `If it is no secret, add ${JSON.stringify(place)} to not_secrets`,
    conceal: true,
  };
}

/** Reports the secrets in a file's variables, because variables files and synthesized output are committed to git. */
export function secretProblems(raw: RawVariables): Problem[] {
  const allowed: unknown[] = Array.isArray(raw.not_secrets) ? raw.not_secrets : [];
  const findings = findSecrets(raw);
  const places = new Set<unknown>(findings.map(placeOf));
  const unused = "nothing there looks like a secret; remove this, or it may let a real one through later";
  return [
    ...findings.filter((finding) => !allowed.includes(placeOf(finding))).map((finding) => refusal(finding, raw)),
    ...allowed.flatMap((place, index) => warning(["not_secrets", index], !places.has(place) && unused)),
  ];
}
