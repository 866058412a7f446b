import type { Action, Resource } from "./resource";

/** The review's headings, gravest first. */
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
  /** Markdown, on one line. */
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

/** `subject`, its fate, and what follows from that. */
export function finding(resource: Resource, subject: string, consequence?: string | false, section?: Section): Finding {
  return {
    section: section ?? USUAL_SECTION[resource.action],
    text: `${subject} ${resource.fate}.${consequence ? ` ${consequence}` : ""}`,
  };
}

/** Says what a change to one kind of resource means, or nothing if it has no meaning of its own. */
export type Judge = (resource: Resource, all: readonly Resource[]) => Finding | undefined;

/** For what holds something that cannot be made again. */
export function stateful(resource: Resource, subject: string, loss: string): Finding {
  return resource.isDestroyed ? finding(resource, subject, loss, "Lost") : finding(resource, subject);
}

/** For a destroyed resource that the review can call neither a loss nor harmless. */
export function notUnderstood(resource: Resource, subject: string): Finding {
  return finding(resource, subject, "Check whether it holds data, and what depends on it.", "Not understood");
}
