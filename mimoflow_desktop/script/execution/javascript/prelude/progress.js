// What a script says while it runs.

function log(...values) {
  emit({ type: "Log", text: values.map(show).join(" ") });
}

function problem(text) {
  emit({ type: "Failure", cause: "error", text: show(text), call: "problem" });
}

function phase(title) {
  emit({ type: "Phase", title: show(title) });
}

globalThis.console = {
  assert(holds, ...values) {
    if (!holds) log("Assertion failed:", ...values);
  },
};
for (const name of ["log", "info", "warn", "error", "debug", "trace", "dir", "table", "group"]) {
  console[name] = log;
}
for (const name of ["groupEnd", "time", "timeEnd", "timeLog", "count", "clear"]) {
  console[name] = () => {};
}
