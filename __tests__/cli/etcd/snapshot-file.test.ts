import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspectSnapshot, validateSnapshot } from "../../../lib/cli/etcd/snapshot-file";
import { folderWith } from "../../support/folders";

const AUTHORITY = "-----BEGIN CERTIFICATE-----\nb3Vycw==\n-----END CERTIFICATE-----\n";

/** The certificate lies across two of the chunks in which a file is read. */
function database(authority = AUTHORITY) {
  const bytes = Buffer.alloc(128 * 1024);
  bytes.writeUInt32LE(0xed0cdaed, 16);
  bytes.write(authority, 64 * 1024 - 20);
  return bytes;
}

const withChecksum = (bytes: Buffer, of = bytes) => Buffer.concat([bytes, createHash("sha256").update(of).digest()]);

async function validate(bytes: Buffer | string, skipHashCheck = false) {
  const file = join(folderWith(), "snapshot");
  writeFileSync(file, bytes);
  validateSnapshot("it", await inspectSnapshot(file, AUTHORITY), skipHashCheck);
}

test("a whole snapshot of the cluster is taken, and a copy of its database if that is stated", async () => {
  await expect(validate(withChecksum(database()))).resolves.toBeUndefined();
  await expect(validate(database(), true)).resolves.toBeUndefined();
});

test.each([
  ["is not a snapshot", "", true],
  ["is not a snapshot", "<Error>AccessDenied</Error>".repeat(100), true],
  ["is encrypted", "age-encryption.org/v1\n-> X25519", true],
  ["is damaged", withChecksum(database(), Buffer.from("other")), true],
  ["has no checksum", withChecksum(database()).subarray(0, 100_000), false],
  ["is of another cluster", withChecksum(database(AUTHORITY.replace("b3Vycw", "dGhlaXJz"))), true],
])("a file that %s is refused", (fault, bytes, skipHashCheck) =>
  expect(validate(bytes, skipHashCheck)).rejects.toThrow(`it: ${fault}`),
);
