import { eks } from "./eks";
import { metal } from "./metal";
import { proxmox } from "./proxmox";
import { talosAws } from "./talos-aws";

/** Every value of `platform`. */
export const PLATFORMS = {
  eks,
  aws: talosAws,
  proxmox,
  metal,
};

export type PlatformName = keyof typeof PLATFORMS;

export const DEFAULT_PLATFORM = "aws";
