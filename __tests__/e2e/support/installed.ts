import { createHash } from "node:crypto";
import { join } from "node:path";
import { CHECKOUT } from "../rig/tools";

/** Where `npm run test:install` leaves its projects: outside the checkout, and the same inside the rig's namespace. */
export const INSTALLED = `/tmp/cdktf-clusters-${createHash("sha256").update(CHECKOUT).digest("hex").slice(0, 12)}`;

export const PROJECTS = {
  tarball: { dir: join(INSTALLED, "from tarball"), platform: "aws" },
  git: { dir: join(INSTALLED, "from-git"), platform: "eks" },
};

/** A project on CDK Terrain. */
export const TERRAIN = join(INSTALLED, "terrain");
