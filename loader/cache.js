/**
 * Keeps compiled code in node_modules/.cache. An entry is used only for the text that it was made from, so the cache is
 * never stale and can be deleted at any time. A damaged cache is made again.
 */
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const { dirname, resolve } = require("node:path");
const v8 = require("node:v8");
const { COMPILER_IDENTITY } = require("./compile");

const digest = (data) => createHash("sha1").update(data).digest("hex");
const DIGEST_LENGTH = 40;

const owner = [process.cwd(), process.version, process.arch, v8.cachedDataVersionTag(), ...COMPILER_IDENTITY];
const cacheFile = resolve("node_modules/.cache/cdktf-clusters", digest(owner.join()));

/** The file begins with a digest of the rest, because V8 does not verify bytecode and crashes if it is damaged. */
function read() {
  try {
    const bytes = fs.readFileSync(cacheFile);
    const body = bytes.subarray(DIGEST_LENGTH);
    return bytes.toString("latin1", 0, DIGEST_LENGTH) === digest(body) ? v8.deserialize(body) : new Map();
  } catch {
    return new Map();
  }
}

/** For each file: the digest of its source, its JavaScript if that differs, and V8's bytecode. */
const entries = read();
const compiledNow = new Map();

/** This runs at exit, when the bytecode includes the functions that ran. */
function write() {
  if (compiledNow.size === 0) return;
  for (const [file, { script, ...entry }] of compiledNow) {
    entries.set(file, { ...entry, bytecode: script.createCachedData() });
  }
  const body = v8.serialize(entries);
  const staged = `${cacheFile}.${process.pid}`;
  try {
    fs.mkdirSync(dirname(cacheFile), { recursive: true });
    try {
      fs.writeFileSync(staged, digest(body));
      fs.appendFileSync(staged, body);
      fs.renameSync(staged, cacheFile);
    } finally {
      fs.rmSync(staged, { force: true });
    }
  } catch {
    // A read-only project or a full disk only makes the next run slower.
  }
}
process.on("exit", write);

module.exports = {
  digest,
  lookUp: (file, hash) => (entries.get(file)?.hash === hash ? entries.get(file) : undefined),
  remember: (file, entry) => compiledNow.set(file, entry),
};
