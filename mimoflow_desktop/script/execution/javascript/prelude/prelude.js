// The workflow primitives, and the script's side of the protocol. A primitive only emits a call;
// the runtime does the work and sends the answer.

const MAX_NESTING = 100;
const { parse, stringify } = JSON;

function host(scriptLines) {
  const pending = new Map(); // by call id
  const timers = new Map(); // from the script's handle to the id of the timer's current call
  const sites = new WeakMap(); // where the call was that an error came from
  const knownStacks = new Map(); // a loop makes the same stack trace many times
  let output = [];
  let body, dialect, end, thrown, batchSite, lastThrow;
  let started = false;
  let lastId = 0;
  let spent = 0;

  // Positions and errors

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
    const site = sites.get(error) ?? siteIn(error?.stack) ?? (lastThrow?.value === error ? lastThrow?.site : fallback);
    return { type: "Failure", cause: causeOf(text), text: prefix + text, ...site };
  }

  // An error that the script outlives, unless it broke a limit.
  function fault(error, fallback, prefix) {
    const report = failure(error, fallback, prefix);
    if (report.cause === "memory" || report.cause === "time") end ??= encode(report);
    else output.push(encode(report));
  }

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

  // Values that leave the script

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

  function encodeChecked(what, message) {
    let text;
    try {
      text = encode(message);
    } catch (error) {
      if (error instanceof TypeError) throw new TypeError(`${what} cannot be written as JSON: ${error.message}`);
      if (!(error instanceof RangeError)) throw error;
    }
    if (text === undefined || (text.length > 2 * MAX_NESTING && deeperThan(MAX_NESTING + 1, parse(text)))) {
      throw new TypeError(`${what} is nested more than ${MAX_NESTING} levels deep`);
    }
    return text;
  }

  // Calls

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

  function wrong(what, wanted, value) {
    let got = value === null || value === undefined ? String(value) : `a ${typeof value}`;
    if (got === "a object") got = Array.isArray(value) ? "an array" : "an object";
    if (value instanceof Promise) got = "a promise. Is an `await` missing?";
    return new TypeError(`${what} must be ${wanted}, not ${got}`);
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

  function record(call, value) {
    if (isRecord(value)) return value;
    if (value === undefined || value === null || dialect === "mimo") return undefined;
    throw wrong(`${call}()'s options`, "an object", value);
  }

  function stringOrRecord(what, wanted, value) {
    if (typeof value !== "string" && !isRecord(value)) throw wrong(what, wanted, value);
    return value;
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
    agent: (prompt, options) =>
      affordable({ prompt: string("agent()'s prompt", prompt), options: record("agent", options) }),
    skill: (name, params, options) =>
      affordable({ name: string("skill()'s name", name), params, options: record("skill", options) }),
    workflow: (ref, args, options) => ({
      ref: stringOrRecord("workflow()'s first argument", "a name, source text or {scriptPath}", ref),
      args,
      options: record("workflow", options),
    }),
    readFile: (path) => ({ path: string("readFile()'s path", path) }),
    writeFile: (path, content) => ({
      path: string("writeFile()'s path", path),
      content: ["number", "boolean"].includes(typeof content) ? String(content) : string("writeFile()'s content", content),
    }),
    exists: (path) => ({ path: string("exists()'s path", path) }),
    glob: (pattern) => ({ pattern: string("glob()'s pattern", pattern) }),
    sh: (command, options) => ({ command: string("sh()'s command", command), options: record("sh", options) }),
    ask: (question, options) => ({ question: string("ask()'s question", question), options: record("ask", options) }),
    websearch: (query) => ({ query: string("websearch()'s query", query) }),
    webfetch: (url) => ({ url: string("webfetch()'s URL", url) }),
    runInfo: () => ({}),
    worktree: (...sources) => ({
      sources: sources.flat().map((source) => stringOrRecord("What worktree() merges", "a worktree", source)),
    }),
  };

  // Batches

  function within(site, work, ...given) {
    const outer = batchSite;
    batchSite = site;
    try {
      return work(...given);
    } finally {
      batchSite = outer;
    }
  }

  // `branch` gives the async function that works on one item.
  function batch(name, branch) {
    return (items, ...rest) => {
      const site = here(name);
      const check = (ok, ...details) => {
        if (!ok) throw errorAt(site, wrong(...details));
      };
      const asNull = (error) => (fault(error, site), null);
      const run = async () => {
        check(Array.isArray(items), `${name}()'s first argument`, "an array", items);
        const slots = Array.from(items, branch(site, check, rest));
        return NativePromise.all(dialect === "mimo" ? slots : slots.map((slot) => nativeThen.call(slot, undefined, asNull)));
      };
      return watch(run());
    };
  }

  const parallel = batch("parallel", (site) => async (thunk) => (typeof thunk === "function" ? within(site, thunk) : thunk));

  const pipeline = batch("pipeline", (site, check, stages) => {
    for (const stage of stages) check(typeof stage === "function", "A pipeline stage", "a function", stage);
    return async (item, index) => {
      let value = item instanceof Promise ? await item : item;
      for (const stage of stages) {
        if (value === null && dialect !== "mimo") break;
        value = await within(site, stage, value, item, index);
      }
      return value;
    };
  });

  // Timers

  function timer(repeats) {
    return (callback, delay, ...given) => {
      const site = here("timer");
      if (typeof callback !== "function") throw errorAt(site, wrong("A timer's callback", "a function", callback));
      const ms = Math.min(Math.max(Math.trunc(Number(delay)) || 0, 0), 2 ** 31 - 1);
      const handle = lastId + 1;
      const arm = () => timers.set(handle, issue("timer", { ms }, site, fire));
      function fire() {
        try {
          within(site, callback, ...given);
        } catch (error) {
          fault(error, site);
        }
        if (repeats && timers.has(handle)) arm();
        else timers.delete(handle);
      }
      arm();
      return handle;
    };
  }

  function clearTimer(handle) {
    const id = timers.get(handle);
    timers.delete(handle);
    if (pending.delete(id)) output.push(encode({ type: "Dropped", id }));
  }

  // What the script sees

  function log(...values) {
    output.push(encode({ type: "Log", text: values.map(show).join(" ") }));
  }

  function problem(text) {
    output.push(encode({ type: "Failure", cause: "error", text: show(text), ...here("problem") }));
  }

  function phase(title) {
    output.push(encode({ type: "Phase", title: show(title) }));
  }

  const quote = Object.freeze({
    shell: (...words) => words.flat().map((word) => `'${String(word).replaceAll("'", `'\\''`)}'`).join(" "),
    markdown: (text) =>
      String(text)
        .trim()
        .replace(/\s+/g, " ")
        .replace(/[\\`*[\]<>|~&]|(?<![a-z\d])_|_(?![a-z\d])|^[#+=-]|(?<=^\d{1,9})[.)]/gi, "\\$&"),
    code(value) {
      const text = String(value);
      const ticks = "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0) + 1);
      if (/[\r\n]/.test(text)) return `\n\n\`\`${ticks}\n${text.trimEnd()}\n\`\`${ticks}\n\n`;
      return ticks.length > 1 || !text ? `${ticks} ${text} ${ticks}` : ticks + text + ticks;
    },
  });

  // A Chinese request is often half identifiers. Kana marks Japanese.
  function localize(request) {
    const count = (pattern) => String(request).match(pattern)?.length ?? 0;
    const isChinese = 2 * count(/\p{Script=Han}/gu) > count(/[a-z][\w./-]*/gi) && !count(/[\u3041-\u30fa]/g);
    return (english, chinese) => (isChinese ? chinese : english);
  }

  const ignore = () => {};
  const names = {
    ...Object.fromEntries(Object.entries(calls).map(([kind, named]) => [kind, primitive(kind, named)])),
    recording: primitive("skill", (name, params) => ({ name: `recording:${string("recording()'s name", name)}`, params })),
    parallel,
    pipeline,
    phase,
    log,
    problem,
    budget,
    quote,
    localize,
  };
  Object.assign(globalThis, names, {
    setTimeout: timer(false),
    setInterval: timer(true),
    clearTimeout: clearTimer,
    clearInterval: clearTimer,
    console: {
      ...Object.fromEntries(["log", "info", "warn", "error", "debug", "trace", "dir", "table", "group"].map((name) => [name, log])),
      ...Object.fromEntries(["groupEnd", "time", "timeEnd", "timeLog", "count", "clear"].map((name) => [name, ignore])),
      assert: (holds, ...values) => void (holds || log("Assertion failed:", ...values)),
    },
  });

  // The protocol

  function start({ args, meta, total, dialect: chosen }) {
    started = true;
    dialect = chosen;
    Object.freeze(Object.assign(budget, { total }));
    Object.assign(globalThis, { args, meta });
    const hooks = {
      watched,
      unpacked(value) {
        if (value === null || value === undefined) throw new TypeError(`cannot destructure ${value}`);
        return value;
      },
      throwing: (value) => (lastThrow = { value, site: here() }).value,
      callMain() {
        const main = hooks.main();
        if (typeof main !== "function") return main;
        const destructures = /^[^(=]*\(\s*\{/.test(main.toString());
        return main(destructures ? { ...names, args, meta } : args);
      },
    };
    (async () => {
      try {
        const value = await body(hooks);
        end ??= encodeChecked("The script's result", { type: "Returned", value });
      } catch (error) {
        thrown = error;
        end ??= encode(failure(error));
      }
    })();
  }

  const actions = {
    load(compiled) {
      body = compiled;
    },

    receive(line) {
      const message = parse(line);
      setMoment(message);
      spent = message.spent;
      if (!started) return start(message);
      const settle = pending.get(message.id);
      pending.delete(message.id);
      settle?.(message);
    },

    // `crash` is an error that stopped the engine: its text, then its stack.
    report(crash) {
      if (crash && !body) {
        end = encode({ type: "Failure", cause: "syntax", text: crash });
      } else if (crash) {
        const text = crash.split("\n")[0];
        end = encode({ type: "Failure", cause: causeOf(text), text, ...siteIn(crash) });
      }
      if (end || (started && pending.size === 0)) {
        // Only now is it certain that nobody will await these.
        for (const error of unheardErrors()) if (error !== thrown) fault(error, undefined, "Unhandled rejection: ");
        for (const handle of timers.keys()) clearTimer(handle);
        end ??= encode({ type: "Failure", cause: "stuck" });
      }
      const line = `{"output":[${output.join()}],"end":${end ?? null}}`;
      output = [];
      return line;
    },
  };
  return (action, value) => actions[action](value);
}
