import { given, problem, type Problem } from "../../core/problems";
import type { ClusterSpec } from "../../spec/cluster";
import { addonsFor } from "./list";

/** Rejects settings for a disabled add-on, because they would be ignored, and runs each add-on's own checks. */
export function addonProblems(spec: ClusterSpec): Problem[] {
  return addonsFor(spec.hosting).flatMap(({ chart, enabledBy = [], follows = [], check }) => {
    const { isCustomized, whyOff } = spec.addons[chart.name] ?? {};
    const unused = isCustomized && whyOff && `not installed, because ${whyOff}; remove these settings, or change that`;
    return given([enabledBy, follows].flat(), problem(["addons", chart.name], unused), check?.(spec) ?? []);
  });
}
