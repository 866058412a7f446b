import { createHash } from "node:crypto";
import { open } from "node:fs/promises";
import { InputError } from "../../core/problems";

/** etcd's database begins with a page header of 16 bytes, and then this number. */
const DATABASE_MAGIC = 0xed0cdaed;
const CHECKSUM_BYTES = 32;
const SECTOR_BYTES = 512;

export interface SnapshotFacts {
  readonly kind: "encrypted" | "database" | "other";
  /** A snapshot ends in its SHA-256. A copy of the database does not. */
  readonly checksum?: "right" | "wrong";
  /** Whether the cluster's CA certificate is in it. Kubernetes keeps that in a ConfigMap of every namespace. */
  readonly hasAuthority?: boolean;
}

/** Reads a file once, whatever its size. `authority` is the cluster's CA certificate, as PEM. */
export async function inspectSnapshot(path: string, authority: string): Promise<SnapshotFacts> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const read = async (position: number): Promise<Buffer> =>
      (await file.read(Buffer.alloc(CHECKSUM_BYTES), { position })).buffer;
    const head = await read(0);
    if (/^(age-encryption\.org|-----BEGIN AGE)/.test(head.toString("latin1"))) return { kind: "encrypted" };
    if (size < SECTOR_BYTES || head.readUInt32LE(16) !== DATABASE_MAGIC) return { kind: "other" };
    const hasChecksum = size % SECTOR_BYTES === CHECKSUM_BYTES;
    const [hash, wanted] = [createHash("sha256"), Buffer.from(authority.trim())];
    let [tail, hasAuthority] = [Buffer.alloc(0), false];
    for await (const chunk of file.createReadStream({
      start: 0,
      end: size - 1 - (hasChecksum ? CHECKSUM_BYTES : 0),
      autoClose: false,
    })) {
      hash.update(chunk as Buffer);
      const window = Buffer.concat([tail, chunk as Buffer]);
      hasAuthority ||= window.includes(wanted);
      tail = window.subarray(-wanted.length);
    }
    const isRight = hasChecksum && hash.digest().equals(await read(size - CHECKSUM_BYTES));
    return { kind: "database", hasAuthority, ...(hasChecksum && { checksum: isRight ? "right" : "wrong" }) };
  } finally {
    await file.close();
  }
}

/** Throws unless etcd can start from the snapshot, and the cluster can use what is in it. */
export function validateSnapshot(source: string, facts: SnapshotFacts, skipHashCheck = false): void {
  const fault =
    (facts.kind === "encrypted" && "is encrypted; name the age key with --identity") ||
    (facts.kind === "other" && "is not a snapshot of etcd") ||
    (facts.checksum === "wrong" && "is damaged, as its checksum does not match; use another snapshot") ||
    (!facts.checksum &&
      !skipHashCheck &&
      "has no checksum, so it may be cut short; if it is a copy of etcd's database, add --skip-hash-check") ||
    (!facts.hasAuthority && "is of another cluster, whose Secrets this one could not decrypt");
  if (fault) throw new InputError([`${source}: ${fault}`]);
}
