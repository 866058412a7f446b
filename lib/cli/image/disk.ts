import { ReadableStream } from "node:stream/web";
import { XzReadableStream } from "xz-decompress";
import { InputError } from "../../core/problems";

type Chunks = AsyncGenerator<Uint8Array>;

/** A raw disk that can be read once. */
export interface Disk {
  readonly bytes: number;
  /** `bytes`, rounded up to the size of a volume. */
  readonly sizeGiB: number;
  /** Throws rather than end, unless the disk was whole and passed its archive's checks. */
  readonly chunks: AsyncIterable<Uint8Array>;
}

const GIB = 2 ** 30;
const XZ_MAGIC = Buffer.from("fd377a585a00", "hex");
const SECTOR_BYTES = 512;
const GPT_SIGNATURE = "EFI PART";
/** Where a GPT header holds the number of its backup's sector, which is the disk's last. */
const BACKUP_SECTOR_OFFSET = 32;

/** The first bytes, fewer if there are no more, and the stream with those put back. */
async function peek(chunks: Chunks, length: number): Promise<[Buffer, Chunks]> {
  let head = Buffer.alloc(0);
  while (head.length < length) {
    const next = await chunks.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* whole(): Chunks {
    yield head;
    yield* chunks;
  }
  return [head, whole()];
}

async function* unpack(name: string, archive: Chunks): Chunks {
  try {
    // The library is typed with the browser's streams, and runs on Node's.
    const Xz = XzReadableStream as unknown as new (packed: ReadableStream) => ReadableStream<Uint8Array>;
    yield* new Xz(ReadableStream.from(archive));
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError([`${name}: the xz archive is corrupt or cut short; check it with xz --test`]);
  }
}

async function* measured(name: string, chunks: Chunks, bytes: number, sizeGiB: number): Chunks {
  const stated = `its partition table describes ${bytes} bytes`;
  let count = 0;
  for await (const chunk of chunks) {
    count += chunk.length;
    if (count > sizeGiB * GIB) throw new InputError([`${name}: holds over ${sizeGiB} GiB, but ${stated}`]);
    yield chunk;
  }
  if (count < bytes) throw new InputError([`${name}: is cut short: it ends after ${count} bytes, but ${stated}`]);
}

/**
 * A snapshot's size is fixed before its first block, and xz states the unpacked size only at its end. So the size is
 * taken from the disk's partition table, which also shows whether a plain image is complete.
 */
export async function openDisk(name: string, source: Chunks): Promise<Disk> {
  const [magic, file] = await peek(source, XZ_MAGIC.length);
  const isXz = magic.subarray(0, XZ_MAGIC.length).equals(XZ_MAGIC);
  const [head, raw] = await peek(isXz ? unpack(name, file) : file, 2 * SECTOR_BYTES);
  const header = head.subarray(SECTOR_BYTES);
  if (header.length < SECTOR_BYTES || header.toString("latin1", 0, GPT_SIGNATURE.length) !== GPT_SIGNATURE) {
    throw new InputError([
      `${name}: not a raw disk with a GUID partition table; give a .raw or .raw.xz image, and unpack any other format first`,
    ]);
  }
  const bytes = (Number(header.readBigUInt64LE(BACKUP_SECTOR_OFFSET)) + 1) * SECTOR_BYTES;
  const sizeGiB = Math.ceil(bytes / GIB);
  return { bytes, sizeGiB, chunks: measured(name, raw, bytes, sizeGiB) };
}
