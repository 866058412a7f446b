// As in register.js. Under jest, which maps each frame to its source, these traces take most of a synth.
const traces = jest.requireActual<{ captureStackTrace(): string[] }>("cdktf/lib/tokens/private/stack-trace");
traces.captureStackTrace = () => [];
