import { gzipSync } from "node:zlib";
import { hcl } from "../../../terraform/expressions";
import { condition, type Condition } from "../../../terraform/meta-arguments";

/** EC2's limit on user data, counted after gzip and before base64. */
const USER_DATA_LIMIT_BYTES = 16384;

/** The gzipped size of each role's machine config without the user's patches, rounded up. */
const BASE_CONFIG_BYTES = { "control-plane": 7000, worker: 2000 } as const;

export function userDataSizeRule(role: keyof typeof BASE_CONFIG_BYTES, patches: readonly string[]): string | undefined {
  const bytes = BASE_CONFIG_BYTES[role] + gzipSync(patches.join("\n")).length;
  return bytes > USER_DATA_LIMIT_BYTES
    ? `a ${role} config would be about ${bytes} bytes gzipped, and EC2 takes ${USER_DATA_LIMIT_BYTES}; install large manifests through Helm or extraManifests`
    : undefined;
}

/** The uncompressed size of a worker's machine config without the user's patches, rounded up. */
const PLAIN_WORKER_CONFIG_BYTES = 4000;

/** Validates the uncompressed size of a worker config, because Karpenter accepts user data only as text. */
export function plainUserDataSizeRule(patches: readonly string[]): string | undefined {
  const bytes = PLAIN_WORKER_CONFIG_BYTES + Buffer.byteLength(patches.join("\n"));
  return bytes > USER_DATA_LIMIT_BYTES
    ? `a worker config would be about ${bytes} bytes, which Karpenter cannot zip, and EC2 takes ${USER_DATA_LIMIT_BYTES}; shorten the patches`
    : undefined;
}

/** Returns the condition that `encoded`, an expression for user data in base64, is within the limit. */
export function fitsUserData(subject: string, encoded: string): Condition {
  return condition(
    hcl`length(${encoded}) <= ${Math.floor(USER_DATA_LIMIT_BYTES / 3) * 4}`,
    `${subject}: the machine config passes EC2's ${USER_DATA_LIMIT_BYTES} bytes of user data. Shorten the patches.`,
  );
}
