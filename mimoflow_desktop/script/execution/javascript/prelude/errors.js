// Where in the script a call or an error came from, and which limit it broke.

const sites = new WeakMap(); // where the call was that an error came from
const knownStacks = new Map(); // a loop makes the same stack trace many times
let batchSite; // of the batch or timer whose function is being called
let lastThrow; // the value and site of the last `throw` of something that is not an Error

function siteIn(stack) {
  for (const [, line, column] of String(stack).matchAll(/\(<input>:(\d+):(\d+)\)$/gm)) {
    if (line <= scriptLines) return { line: +line, column: +column };
  }
}

// A primitive that is itself a stage or a thunk has no line but that of its batch.
function here(call) {
  const { stack } = new Error();
  if (!knownStacks.has(stack)) knownStacks.set(stack, siteIn(stack));
  const site = knownStacks.get(stack);
  return site ? { ...site, call } : batchSite;
}

function within(site, work, ...given) {
  const outer = batchSite;
  batchSite = site;
  try {
    return work(...given);
  } finally {
    batchSite = outer;
  }
}

function errorAt(site, error) {
  if (site) sites.set(error, site);
  return error;
}

function causeOf(text) {
  if (text === "InternalError: interrupted") return "time";
  if (/^InternalError: (out of memory|string too long)/.test(text)) return "memory";
  if (text === "RangeError: Maximum call stack size exceeded") return "stack";
  return text === "null" ? "null" : "error";
}

function failure(error, fallback, prefix = "") {
  const text = show(error);
  const thrownAt = lastThrow?.value === error ? lastThrow?.site : fallback;
  const site = sites.get(error) ?? siteIn(error?.stack) ?? thrownAt;
  return { type: "Failure", cause: causeOf(text), text: prefix + text, ...site };
}

// An error that the script outlives, unless it broke a limit.
function fault(error, fallback, prefix) {
  const report = failure(error, fallback, prefix);
  if (report.cause === "memory" || report.cause === "time") end ??= encode(report);
  else emit(report);
}
