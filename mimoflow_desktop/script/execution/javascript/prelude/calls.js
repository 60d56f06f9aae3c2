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
    const { promise, resolve, reject } = NativePromise.withResolvers();
    const settle = (answer) =>
      answer.error === null ? resolve(resultOf(answer)) : reject(errorAt(site, new Error(answer.error)));
    try {
      issue(kind, named(...given), site, settle);
    } catch (error) {
      // Out of memory, where there may be no room for an error. A loop of calls would ignore a rejection.
      if (error === null || error instanceof InternalError) throw error;
      reject(error instanceof Error ? errorAt(site, error) : error);
    }
    return watch(promise);
  };
}

const budget = {
  total: null,
  spent: () => spent,
  remaining: () => (budget.total === null ? Infinity : Math.max(0, budget.total - spent)),
};

// Makes the function for one row of the runtime's table, from its parameters' names and types.
function fromSignature(kind, types) {
  return primitive(kind, (...given) => {
    const args = {};
    Object.entries(types).forEach(([written, type], at) => {
      const name = written.replace("...", "");
      const check = (value) => CHECKS[type](`${kind}()'s ${name}`, value);
      args[name] = name === written ? check(given[at]) : given.slice(at).flat().map(check);
    });
    if ((kind === "agent" || kind === "skill") && budget.remaining() === 0) {
      throw new Error(`The token budget is spent: ${spent} of ${budget.total}`);
    }
    return args;
  });
}

const recording = primitive("skill", (name, params) => ({
  name: `recording:${string("recording()'s name", name)}`,
  params,
}));
