import { resource } from "./block";

/** A step that runs its provisioners again whenever a trigger changes. */
export class NullResource extends resource<{ readonly triggers: Readonly<Record<string, string>> }>(
  "null_resource",
  "null",
) {}
