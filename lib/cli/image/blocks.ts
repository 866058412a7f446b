import { CompleteSnapshotCommand, PutSnapshotBlockCommand, type EBSClient } from "@aws-sdk/client-ebs";
import { createHash } from "node:crypto";
import { setMaxListeners } from "node:events";
import { isAwsError } from "../aws";
import type { Disk } from "./disk";
import { retrying, type RetryPolicy } from "./retry";

/** The only block size that the EBS direct API accepts. */
export const BLOCK_BYTES = 512 * 1024;

export interface Upload extends RetryPolicy {
  readonly ebs: EBSClient;
  /** The number of blocks that are uploaded concurrently. */
  readonly parallel: number;
}

/**
 * Returns whether to retry: for errors that AWS documents as retryable, network errors, and a new snapshot that has not
 * propagated yet. The SDK retries only some of these, and throttled parallel uploads soon exhaust its retry quota.
 */
export function isTransient(error: unknown): boolean {
  const { name, message, $metadata } = error as Error & { $metadata?: { httpStatusCode?: number } };
  if (!isAwsError(error) || name.endsWith("ProviderError")) return false;
  const status = $metadata?.httpStatusCode ?? 500;
  return status >= 500 || /Throttl|^ResourceNotFound/.test(name) || message.includes("Failed to read block data");
}

/** Splits a stream into blocks, and pads the last with zeros. Buffers in `spare` are reused to limit memory use. */
export async function* blocksOf(chunks: AsyncIterable<Uint8Array>, spare: Buffer[]): AsyncGenerator<Buffer> {
  let block: Buffer = Buffer.alloc(BLOCK_BYTES);
  let filled = 0;
  for await (let chunk of chunks) {
    while (chunk.length > 0) {
      const part = chunk.subarray(0, BLOCK_BYTES - filled);
      block.set(part, filled);
      filled += part.length;
      chunk = chunk.subarray(part.length);
      if (filled < BLOCK_BYTES) continue;
      yield block;
      block = spare.pop() ?? Buffer.alloc(BLOCK_BYTES);
      filled = 0;
    }
  }
  if (filled > 0) yield block.fill(0, filled);
}

/**
 * Uploads every block and completes the snapshot. Blocks of zeros are uploaded too, because the unwritten blocks of an
 * encrypted volume read as random data.
 */
export async function writeDisk(upload: Upload, SnapshotId: string, disk: Disk, onBlock: () => void): Promise<void> {
  const { ebs, parallel, retries } = upload;
  const failure = new AbortController();
  const signal = AbortSignal.any([upload.signal, failure.signal]);
  const spare: Buffer[] = [];
  const blocks = blocksOf(disk.chunks, spare);
  // The LINEAR checksum is the hash of the blocks' binary hashes, concatenated in order.
  const linear = createHash("sha256");
  let count = 0;

  const work = async (): Promise<void> => {
    for (let next = await blocks.next(); !next.done; next = await blocks.next()) {
      signal.throwIfAborted();
      const digest = createHash("sha256").update(next.value).digest();
      linear.update(digest);
      const put = new PutSnapshotBlockCommand({
        SnapshotId,
        BlockIndex: count++,
        BlockData: next.value,
        DataLength: BLOCK_BYTES,
        Checksum: digest.toString("base64"),
        ChecksumAlgorithm: "SHA256",
      });
      await retrying({ retries, signal }, isTransient, () => ebs.send(put, { abortSignal: signal }));
      spare.push(next.value);
      onBlock();
    }
  };
  setMaxListeners(0, signal);
  await Promise.all(Array.from({ length: parallel }, work)).catch((error: unknown) => {
    failure.abort();
    throw error;
  });

  const complete = new CompleteSnapshotCommand({
    SnapshotId,
    ChangedBlocksCount: count,
    Checksum: linear.digest("base64"),
    ChecksumAlgorithm: "SHA256",
    ChecksumAggregationMethod: "LINEAR",
  });
  await retrying(upload, isTransient, () => ebs.send(complete, { abortSignal: signal }));
}
