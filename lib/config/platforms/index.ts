import { eks } from "./eks";
import { talosAws } from "./talos-aws";

/** Every value of `platform`. */
export const PLATFORMS = {
  eks,
  aws: talosAws,
};

export type PlatformName = keyof typeof PLATFORMS;

export const DEFAULT_PLATFORM = "aws";
