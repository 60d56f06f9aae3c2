// Values that leave the script, as text or as JSON.

const MAX_NESTING = 100;
const { parse, stringify } = JSON;

function show(value) {
  if (typeof value !== "object" || value === null || value instanceof Error || value instanceof RegExp) {
    return String(value);
  }
  const plain = (_, item) => {
    if (typeof item === "bigint" || item instanceof Error) return String(item);
    return item instanceof Map || item instanceof Set ? [...item] : item;
  };
  try {
    return stringify(value, plain) ?? "undefined";
  } catch {
    return Object.prototype.toString.call(value);
  }
}

// `stringify` writes a lone surrogate as an escape, and a whole pair as itself.
function encode(message) {
  const text = stringify(message);
  if (!text.includes("\\ud")) return text;
  return text.replace(/\\(\\|ud[89a-f]..)/g, (found) => (found.length === 2 ? found : "\ufffd"));
}

function deeperThan(levels, value) {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => deeperThan(levels - 1, item));
}

// Each level takes two brackets, so short text need not be read again.
function isTooDeep(text) {
  return text.length > 2 * MAX_NESTING && deeperThan(MAX_NESTING + 1, parse(text));
}

function encodeChecked(what, message) {
  let text;
  try {
    text = encode(message);
  } catch (error) {
    if (error instanceof TypeError)
      throw new TypeError(`${what} cannot be written as JSON: ${error.message}`);
    if (!(error instanceof RangeError)) throw error;
  }
  if (text === undefined || isTooDeep(text)) {
    throw new TypeError(`${what} is nested more than ${MAX_NESTING} levels deep`);
  }
  return text;
}
