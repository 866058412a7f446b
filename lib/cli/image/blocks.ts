import { CompleteSnapshotCommand, PutSnapshotBlockCommand, type EBSClient } from "@aws-sdk/client-ebs";
import { createHash } from "node:crypto";
import { setMaxListeners } from "node:events";
import { isAwsError } from "../sweep/aws";
import type { Disk } from "./disk";
import { retrying, type Patience } from "./retry";

/** The only size that the EBS direct API takes. */
export const BLOCK_BYTES = 512 * 1024;

export interface Upload extends Patience {
  readonly ebs: EBSClient;
  /** How many blocks are on their way at a time. */
  readonly parallel: number;
}

/**
 * What AWS says to retry, faults of the network, and a new snapshot that is not yet known everywhere. The SDK retries
 * only some of these, and from a budget that throttled parallel uploads soon spend.
 */
export function mayPass(error: unknown): boolean {
  const { name, message, $metadata } = error as Error & { $metadata?: { httpStatusCode?: number } };
  if (!isAwsError(error) || name.endsWith("ProviderError")) return false;
  const status = $metadata?.httpStatusCode ?? 500;
  return status >= 500 || /Throttl|^ResourceNotFound/.test(name) || message.includes("Failed to read block data");
}

/** Cuts a stream into blocks, the last padded with zeros. Buffers in `spare` are used again, to keep memory level. */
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

/** Writes every block and seals the snapshot. Blocks of zeros too: on an encrypted volume, unwritten ones read as noise. */
export async function writeDisk(upload: Upload, SnapshotId: string, disk: Disk, onBlock: () => void): Promise<void> {
  const { ebs, parallel, retries } = upload;
  const failure = new AbortController();
  const signal = AbortSignal.any([upload.signal, failure.signal]);
  const spare: Buffer[] = [];
  const blocks = blocksOf(disk.chunks, spare);
  // The LINEAR checksum is the hash of the blocks' hashes, as bytes and in order.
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
      await retrying({ retries, signal }, mayPass, () => ebs.send(put, { abortSignal: signal }));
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
  await retrying(upload, mayPass, () => ebs.send(complete, { abortSignal: signal }));
}
