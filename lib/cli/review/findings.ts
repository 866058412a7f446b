import type { Action, Resource } from "./resource";

/** The review's headings, gravest first. */
export const SECTIONS = [
  "Outage",
  "Lost",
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
