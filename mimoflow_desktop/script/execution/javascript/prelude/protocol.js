// The script's side of the protocol. `host` is all that the child process calls.

const primitives = { recording, parallel, pipeline, phase, log, problem, budget, quote, localize };
Object.assign(primitives, helpers);

let body; // the compiled script
let started = false;
let thrown; // what the body threw

// What the edited script knows as `$host`. One with a default export adds `main`.
const hooks = {
  watched,

  unpacked(value) {
    if (value === null || value === undefined) throw new TypeError(`cannot destructure ${value}`);
    return value;
  },

  throwing(value) {
    lastThrow = { value, site: here() };
    return value;
  },
};

function callMain(args, meta) {
  const main = hooks.main();
  if (typeof main !== "function") return main;
  const destructures = /^[^(=]*\(\s*\{/.test(main.toString());
  return main(destructures ? { ...primitives, args, meta } : args);
}

async function start({ args, meta, total, calls, dialect: chosen }) {
  started = true;
  dialect = chosen;
  budget.total = total;
  Object.freeze(budget);
  for (const [kind, types] of Object.entries(calls)) primitives[kind] = fromSignature(kind, types);
  Object.assign(globalThis, primitives, { args, meta });
  hooks.callMain = () => callMain(args, meta);
  try {
    const value = await body(hooks);
    end ??= encodeChecked("The script's result", { type: "Returned", value });
  } catch (error) {
    thrown = error;
    end ??= encode(failure(error));
  }
}

// Only now is it certain that nobody will await what was rejected.
function windUp() {
  for (const error of unheardErrors()) {
    if (error !== thrown) fault(error, undefined, "Unhandled rejection: ");
  }
  for (const handle of timers.keys()) clearTimer(handle);
  end ??= encode({ type: "Failure", cause: "stuck" });
}

const actions = {
  load(compiled) {
    body = compiled;
  },

  receive(line) {
    const message = parse(line);
    setMoment(message);
    spent = message.spent;
    if (started) {
      const settle = pending.get(message.id);
      pending.delete(message.id);
      settle?.(message);
    } else {
      start(message);
    }
  },

  // `crash` is an error that stopped the engine: its text, then its stack.
  report(crash) {
    if (crash && !body) {
      end = encode({ type: "Failure", cause: "syntax", text: crash });
    } else if (crash) {
      const text = crash.split("\n")[0];
      end = encode({ type: "Failure", cause: causeOf(text), text, ...siteIn(crash) });
    }
    if (end || (started && pending.size === 0)) windUp();
    const line = `{"output":[${output.join()}],"end":${end ?? null}}`;
    output = [];
    return line;
  },
};

function host(lines) {
  scriptLines = lines;
  return (action, value) => actions[action](value);
}
