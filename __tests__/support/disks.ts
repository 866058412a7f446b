import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";

export const MIB = 2 ** 20;

/** A raw disk: a GPT header that states `statedBytes`, then data, a long run of zeros, and data up to the last byte. */
export function rawDisk(bytes: number, { seed = "disk", statedBytes = bytes } = {}) {
  const noise = (part: string) =>
    createHash("shake256", { outputLength: Math.floor(bytes / 4) })
      .update(seed + part)
      .digest();
  const disk = Buffer.alloc(bytes);
  noise("start").copy(disk);
  noise("end").copy(disk, bytes - Math.floor(bytes / 4));
  disk.write("EFI PART", 512);
  disk.writeBigUInt64LE(BigInt(statedBytes / 512 - 1), 512 + 32);
  return disk;
}

/** Packed as Talos's imager does it. */
export const xz = (input: Buffer) => execFileSync("xz", ["-0", "-T", "2"], { input, maxBuffer: Infinity });

export const sha256 = (data: Uint8Array) => createHash("sha256").update(data).digest("base64");
