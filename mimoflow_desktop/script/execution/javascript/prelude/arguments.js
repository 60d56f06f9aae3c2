// Checks what a script gives to a primitive.

function kindOf(value) {
  if (value === null || value === undefined) return String(value);
  if (value instanceof Promise) return "a promise. Is an `await` missing?";
  if (Array.isArray(value)) return "an array";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}

function wrong(what, wanted, value) {
  return new TypeError(`${what} must be ${wanted}, not ${kindOf(value)}`);
}

// MiMo Code makes text of whatever it is given, and ignores options that are not an object.
function string(what, value) {
  if (dialect === "mimo") return String(value);
  if (typeof value !== "string") throw wrong(what, "a string", value);
  return value;
}

function isRecord(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Promise);
}

function record(what, value) {
  if (isRecord(value)) return value;
  if (value === undefined || value === null || dialect === "mimo") return undefined;
  throw wrong(what, "an object", value);
}

// By the types that `vocabulary.py` lists.
const CHECKS = {
  "": (what, value) => value,
  text: string,
  scalar: (what, value) => (["number", "boolean"].includes(typeof value) ? String(value) : string(what, value)),
  options: record,
  reference(what, value) {
    if (typeof value !== "string" && !isRecord(value)) throw wrong(what, "a string or an object", value);
    return value;
  },
};
