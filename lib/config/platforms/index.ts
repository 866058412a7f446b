import { talosAws } from "./talos-aws";

/** Every value of `platform`. */
export const PLATFORMS = {
  aws: talosAws,
};

export type PlatformName = keyof typeof PLATFORMS;

export const DEFAULT_PLATFORM = "aws";
