import type { LayerProblem, Merged } from "../../config/layers";
import type { RawVariables } from "../../config/read";
import { shownKey } from "../../core/concealment";
import { valueAt, warning, type Problem } from "../../core/problems";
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

const allowedIn = (raw: RawVariables = {}): unknown[] => (Array.isArray(raw.not_secrets) ? raw.not_secrets : []);

/**
 * Reports the secrets in an environment's variables, because variables files and synthesized output are committed to
 * git. For that reason, a value in one of the `shared` files counts even if a later file replaces it.
 */
export function secretProblems(raw: RawVariables, { shared = [], layerAt }: Partial<Merged> = {}): LayerProblem[] {
  const replaced = shared.flatMap((layer) =>
    findSecrets(layer.raw ?? {})
      .filter(({ path }) => valueAt(layer.raw, path) !== valueAt(raw, path))
      .map((finding) => ({ ...finding, layer })),
  );
  const findings = [
    ...findSecrets(raw).map((finding) => ({ ...finding, layer: layerAt?.(finding.path) })),
    ...replaced,
  ];
  const allowed = new Set(allowedIn(raw));
  // A shared file's list still covers its own values when a later file replaces the list.
  const allowedBy = new Map<unknown, Set<unknown>>(shared.map((layer) => [layer, new Set(allowedIn(layer.raw))]));
  const places = new Set<unknown>(findings.map(placeOf));
  const unused = "nothing there looks like a secret; remove this, or it may let a real one through later";
  return [
    ...findings
      .filter((finding) => !allowed.has(placeOf(finding)) && !allowedBy.get(finding.layer)?.has(placeOf(finding)))
      .map((finding) => ({ ...refusal(finding, raw), layer: finding.layer })),
    ...allowedIn(raw).flatMap((place, index) => warning(["not_secrets", index], !places.has(place) && unused)),
  ];
}
