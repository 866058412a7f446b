import type { Action, Resource } from "./resource";

/** The review's headings, in descending order of severity. */
export const SECTIONS = [
  "Outage",
  "Lost",
  "Not understood",
  "Removed",
  "Replaced",
  "Restarted",
  "Unguarded",
  "Staged",
  "Changed",
  "Added",
  "Already gone",
] as const;

export type Section = (typeof SECTIONS)[number];

export interface Finding {
  readonly section: Section;
  /** The finding as one line of Markdown. */
  readonly text: string;
}

const USUAL_SECTION: Readonly<Record<Action, Section>> = {
  keep: "Changed",
  update: "Changed",
  create: "Added",
  replace: "Replaced",
  delete: "Removed",
  forget: "Removed",
};

/** Returns a finding that says what happens to `subject`, followed by the consequence. */
export function finding(resource: Resource, subject: string, consequence?: string | false, section?: Section): Finding {
  return {
    section: section ?? USUAL_SECTION[resource.action],
    text: `${subject} ${resource.fate}.${consequence ? ` ${consequence}` : ""}`,
  };
}

/** A function that explains a change to one type of resource, or returns undefined if it has nothing to add. */
export type Assessment = (resource: Resource, all: readonly Resource[]) => Finding | undefined;

/** Returns the finding for a resource that holds irreplaceable data. Destroying the resource counts as a loss. */
export function stateful(resource: Resource, subject: string, loss: string): Finding {
  return resource.isDestroyed ? finding(resource, subject, loss, "Lost") : finding(resource, subject);
}

/** Returns the finding for a destroyed resource that the review cannot classify as a loss or as harmless. */
export function notUnderstood(resource: Resource, subject: string): Finding {
  return finding(resource, subject, "Check whether it holds data, and what depends on it.", "Not understood");
}
