/** Makes CDKTF's tokens cheaper. The output is the same with and without this file. */
const tokens = require("cdktf/lib/_tokens");

// CDKTF records a whole stack trace for every token, only to add it to the rare error in resolving one.
require("cdktf/lib/tokens/private/stack-trace").captureStackTrace = () => [];

/** Matches CDKTF's encodings of a token as text: strings, lists and maps, a number once it is text, and a map's value. */
const TOKEN_TEXT = /TfToken\[|e\+\d{3}|Map Token Value$/;

/** CDKTF encodes number tokens as negative numbers. */
const mayBeToken = (value) =>
  typeof value === "string" ? TOKEN_TEXT.test(value) : typeof value === "number" && value < 0;

const mayBeListToken = (item) => (typeof item === "string" ? item.includes("#{TfToken[") : mayBeToken(item));

const isPlainObject = (value) =>
  Object.getPrototypeOf(value) === Object.prototype && typeof value.resolve !== "function";

/** Copies plain data as CDKTF's resolver would, and hands that resolver only the parts that may be tokens. */
function resolveSparingly(value, resolve) {
  if (value === null || (typeof value !== "object" && typeof value !== "function")) {
    return mayBeToken(value) ? resolve(value) : value;
  }
  if (Array.isArray(value)) {
    if (value.some(mayBeListToken)) return resolve(value);
    return value.map((item) => resolveSparingly(item, resolve)).filter((item) => item !== undefined);
  }
  const keys = Object.keys(value);
  if (!isPlainObject(value) || keys.some(mayBeToken)) return resolve(value);
  const copy = {};
  for (const key of keys) {
    const item = resolveSparingly(value[key], resolve);
    if (item !== undefined) copy[key] = item;
  }
  return copy;
}

// CDKTF resolves every value of a stack twice, and builds a context for each key and value, though few hold a token.
const resolveAll = tokens.resolve;
tokens.resolve = (scope, value, preparing) => {
  try {
    return resolveSparingly(value, (part) => resolveAll(scope, part, preparing));
  } catch {
    // CDKTF's own error has the whole path to the value.
    return resolveAll(scope, value, preparing);
  }
};
