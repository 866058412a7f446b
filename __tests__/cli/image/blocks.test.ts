import fc from "fast-check";
import { BLOCK_BYTES, blocksOf } from "../../../lib/cli/image/blocks";
import { openDisk } from "../../../lib/cli/image/disk";
import { MIB, rawDisk, sha256 } from "../../support/disks";

async function* cut(data: Buffer, cuts: number[]) {
  const ends = [...cuts.toSorted((a, b) => a - b), data.length];
  for (const [index, end] of ends.entries()) yield data.subarray(ends[index - 1] ?? 0, end);
}

test("however a disk arrives, its blocks are the disk padded with zeros, even in buffers used before", () =>
  fc.assert(
    fc.asyncProperty(
      fc.oneof(fc.constantFrom(1024, 2048), fc.integer({ min: 8, max: 4000 })),
      fc.array(fc.oneof(fc.nat(1100), fc.nat(2 * MIB))),
      async (sectors, cuts) => {
        const data = rawDisk(sectors * 512);
        const disk = await openDisk("it", cut(data, cuts));
        const spare: Buffer[] = [];
        const copies = [];
        for await (const block of blocksOf(disk.chunks, spare)) {
          copies.push(Buffer.from(block));
          spare.push(block.fill(0xff));
        }
        const padded = Buffer.concat([data], Math.ceil(data.length / BLOCK_BYTES) * BLOCK_BYTES);
        expect([disk.bytes, sha256(Buffer.concat(copies))]).toEqual([data.length, sha256(padded)]);
      },
    ),
    { seed: 7, numRuns: 25 },
  ));

test.each([
  [11193 * MIB, 11],
  [11 * 1024 * MIB, 11],
  [11 * 1024 * MIB + 512, 12],
])("a disk of %d bytes needs %d GiB", async (statedBytes, sizeGiB) => {
  expect(await openDisk("it", cut(rawDisk(4096, { statedBytes }), []))).toMatchObject({ sizeGiB });
});

test("a disk that outgrows its volume is refused", async () => {
  async function* endless() {
    for (const chunk = rawDisk(MIB); ;) yield chunk;
  }
  const { chunks } = await openDisk("it", endless());
  await expect(async () => {
    for await (const chunk of chunks) expect(chunk).toHaveLength(MIB);
  }).rejects.toThrow("it: holds over 1 GiB");
});
