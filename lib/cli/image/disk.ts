import { ReadableStream } from "node:stream/web";
import { XzReadableStream } from "xz-decompress";
import { InputError } from "../../core/problems";

type Chunks = AsyncGenerator<Uint8Array>;

/** A raw disk image whose contents can be read only once. */
export interface Disk {
  readonly bytes: number;
  /** The size in `bytes`, rounded up to whole GiB as EBS requires. */
  readonly sizeGiB: number;
  /** The disk's contents. The iteration throws if the disk is incomplete or its archive is corrupt. */
  readonly chunks: AsyncIterable<Uint8Array>;
}

const GIB = 2 ** 30;
const XZ_MAGIC = Buffer.from("fd377a585a00", "hex");
const SECTOR_BYTES = 512;
const GPT_SIGNATURE = "EFI PART";
/** The offset at which a GPT header stores the sector number of the backup header, the last sector of the disk. */
const BACKUP_SECTOR_OFFSET = 32;

/** Returns at least the first `length` bytes (fewer if the stream ends), and a stream that still includes them. */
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
    // The library's types declare browser streams, but it also works with Node's streams.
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
 * Opens a raw or xz-compressed disk image. A snapshot needs its size before the first block, but xz stores the unpacked
 * size at the end. So the size is read from the partition table, which also reveals a truncated raw image.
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
