// The primitives that the runtime answers. Each only emits a call, and waits.

const pending = new Map(); // from a call's id to the function that takes its answer
let lastId = 0;

function issue(kind, args, site, settle) {
  const call = { type: "Call", id: lastId + 1, kind, args, line: site?.line, column: site?.column };
  output.push(encodeChecked(`What ${kind}() was given`, call));
  pending.set(++lastId, settle);
  return lastId;
}

function resultOf({ value, failure, worktree }) {
  if (!worktree || failure !== null) return value;
  const { diffstat, ..._worktree } = worktree;
  if (isRecord(value)) return { ...value, _worktree };
  return dialect === "mimo" ? { _worktree, result: value } : value;
}

// `named` checks the script's arguments and gives them their names in the protocol.
function primitive(kind, named) {
  return (...given) => {
    const site = here(kind);
    const promise = new NativePromise((resolve, reject) => {
      const settle = (answer) =>
        answer.error === null ? resolve(resultOf(answer)) : reject(errorAt(site, new Error(answer.error)));
      try {
        issue(kind, named(...given), site, settle);
      } catch (error) {
        reject(error instanceof Error ? errorAt(site, error) : error);
      }
    });
    return watch(promise);
  };
}

function affordable(args) {
  if (budget.remaining() === 0) throw new Error(`The token budget is spent: ${spent} of ${budget.total}`);
  return args;
}

const budget = {
  total: null,
  spent: () => spent,
  remaining: () => (budget.total === null ? Infinity : Math.max(0, budget.total - spent)),
};

const calls = {
  agent: primitive("agent", (prompt, options) =>
    affordable({ prompt: string("agent()'s prompt", prompt), options: record("agent", options) }),
  ),
  skill: primitive("skill", (name, params, options) =>
    affordable({ name: string("skill()'s name", name), params, options: record("skill", options) }),
  ),
  recording: primitive("skill", (name, params) => ({
    name: `recording:${string("recording()'s name", name)}`,
    params,
  })),
  workflow: primitive("workflow", (ref, args, options) => ({
    ref: stringOrRecord("workflow()'s first argument", "a name, source text or {scriptPath}", ref),
    args,
    options: record("workflow", options),
  })),
  readFile: primitive("readFile", (path) => ({ path: string("readFile()'s path", path) })),
  writeFile: primitive("writeFile", (path, content) => {
    const isScalar = typeof content === "number" || typeof content === "boolean";
    return {
      path: string("writeFile()'s path", path),
      content: isScalar ? String(content) : string("writeFile()'s content", content),
    };
  }),
  exists: primitive("exists", (path) => ({ path: string("exists()'s path", path) })),
  glob: primitive("glob", (pattern) => ({ pattern: string("glob()'s pattern", pattern) })),
  sh: primitive("sh", (command, options) => ({
    command: string("sh()'s command", command),
    options: record("sh", options),
  })),
  ask: primitive("ask", (question, options) => ({
    question: string("ask()'s question", question),
    options: record("ask", options),
  })),
  websearch: primitive("websearch", (query) => ({ query: string("websearch()'s query", query) })),
  webfetch: primitive("webfetch", (url) => ({ url: string("webfetch()'s URL", url) })),
  runInfo: primitive("runInfo", () => ({})),
  worktree: primitive("worktree", (...sources) => ({
    sources: sources.flat().map((source) => stringOrRecord("What worktree() merges", "a worktree", source)),
  })),
};
