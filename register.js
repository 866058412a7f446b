/** `node --require ./register.js main.ts` runs a CDKTF app from its TypeScript, without checking types. */
const v8 = require("node:v8");

// Node can use the precompiled bytecode of its own modules only until a V8 flag changes, so these load first.
for (const name of ["assert", "child_process", "crypto", "fs/promises", "os", "perf_hooks", "vm", "zlib"])
  require(name);

// The HCL parser is WebAssembly that runs for milliseconds. Optimizing it would take longer than all the rest of synth.
v8.setFlagsFromString("--no-wasm-tier-up");
v8.setFlagsFromString("--no-wasm-dynamic-tiering");
v8.setFlagsFromString("--wasm-lazy-validation");
// Nearly all that a synth allocates stays alive, so V8 is spared the collections with which it would grow its heap.
v8.setFlagsFromString("--semi-space-growth-factor=16");
// A short synth ends before optimizing its code pays, so V8 waits some twenty times as long before it does.
v8.setFlagsFromString("--interrupt-budget=1500000");

require("./loader");

if (process.env.CDKTF_LOG_LEVEL?.toLowerCase() !== "debug") require("./loader/tokens");
