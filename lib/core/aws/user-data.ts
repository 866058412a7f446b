import { gzipSync } from "node:zlib";

/** EC2's limit, counted after gzip and before base64. */
export const USER_DATA_LIMIT_BYTES = 16384;

/** A gzipped control-plane config with none of the user's patches, rounded up. A worker's is smaller. */
const BASE_CONFIG_BYTES = { "control-plane": 7000, worker: 2000 } as const;

export function userDataSizeRule(role: keyof typeof BASE_CONFIG_BYTES, patches: readonly string[]): string | undefined {
  const bytes = BASE_CONFIG_BYTES[role] + gzipSync(patches.join("\n")).length;
  return bytes > USER_DATA_LIMIT_BYTES
    ? `a ${role} config would be about ${bytes} bytes gzipped, and EC2 takes ${USER_DATA_LIMIT_BYTES}; install large manifests through Helm or extraManifests`
    : undefined;
}
