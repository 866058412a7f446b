/** Gives stack traces the lines and columns of the TypeScript. A source map is made only when a trace needs it. */
const { SourceMap } = require("node:module");
const { compile } = require("./compile");

/** The text that each TypeScript file had when it was loaded, and its map once a trace has needed one. */
const loaded = new Map();

function originalFrame(frame) {
  const file = frame.getFileName();
  const entry = loaded.get(file);
  if (!entry) return String(frame);
  entry.map ??= new SourceMap(JSON.parse(compile(entry.source.toString(), file, true).map));
  const [line, column] = [frame.getLineNumber(), frame.getColumnNumber()];
  const { originalLine, originalColumn } = entry.map.findEntry(line - 1, column - 1);
  if (originalLine === undefined) return String(frame);
  return String(frame).replace(`.ts:${line}:${column}`, `.ts:${originalLine + 1}:${originalColumn + 1}`);
}

const formatStack = Error.prepareStackTrace;
Error.prepareStackTrace = (error, frames) => {
  const header = formatStack?.(error, []) ?? Error.prototype.toString.call(error);
  return [header, ...frames.map(originalFrame)].join("\n    at ");
};

module.exports = { trackSource: (file, source) => loaded.set(file, { source }) };
