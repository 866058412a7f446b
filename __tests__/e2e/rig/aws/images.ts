import { createHash } from "node:crypto";
import type { Values } from "../stand-in/values";
import { NODE_IMAGES } from "./eks/node-images";

/** The official images of a Talos version, or one image of the user's own. */
export type Image = { talosVersion: string } | { id: string; architecture?: "x86_64" | "arm64" };

const SIDERO_LABS = "540036508848";
const REGIONS_WITHOUT_OFFICIAL_IMAGES = ["af-south-1"];
const GRAVITON = /^(a1|[a-z]+\d+g[a-z]*)\./;

/** Finds the instance type that the variables put beside an image id, at any depth. */
function instanceTypeBeside(id: string, variables: unknown): string | undefined {
  if (typeof variables !== "object" || variables === null) return undefined;
  const level = variables as Values;
  if (level.talos_ami === id)
    return level.instance_types?.[0] ?? level.instance_type ?? level.control_plane_instance_type;
  return Object.values(level)
    .map((inner) => instanceTypeBeside(id, inner))
    .find(Boolean);
}

/** The images that a stack expects to exist. */
export function imagesFor(stack: Values, variables: Values): Image[] {
  const named = [...new Set(JSON.stringify(stack).match(/\bami-[0-9a-f]{8,17}\b/g))].map((id): Image => ({
    id,
    architecture: GRAVITON.test(instanceTypeBeside(id, variables) ?? "") ? "arm64" : "x86_64",
  }));
  return variables.talos_version ? [{ talosVersion: variables.talos_version }, ...named] : [...NODE_IMAGES, ...named];
}

/** The content of the file that MOTO_AMIS_PATH names. Of two images with one id, the later counts. */
export function motoImages(images: Image[], region: string, account: string) {
  const common = { virtualization_type: "hvm", root_device_type: "ebs", root_device_name: "/dev/xvda" };
  return images.flatMap((image) => {
    if ("id" in image) {
      const { id, architecture = "x86_64" } = image;
      return [{ ...common, ami_id: id, name: `own-${id}`, owner_id: account, public: false, architecture }];
    }
    if (REGIONS_WITHOUT_OFFICIAL_IMAGES.includes(region)) return [];
    return Object.entries({ amd64: "x86_64", arm64: "arm64" }).map(([suffix, architecture]) => {
      const name = `talos-v${image.talosVersion.replace(/^v/, "")}-${region}-${suffix}`;
      const id = `ami-${createHash("sha256").update(name).digest("hex").slice(0, 17)}`;
      return { ...common, ami_id: id, name, owner_id: SIDERO_LABS, public: true, architecture };
    });
  });
}
